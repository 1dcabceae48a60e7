// The model loader and all that reads a model. The input picks a sound model and lists edits to
// it. The checksums are usually made right again, so that the checks behind them are reached.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <vector>

#include "bayesift/compact.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/trainer.hpp"
#include "model/model_file.hpp"

namespace bayesift {
namespace {

constexpr std::array<std::string_view, 6> kTexts = {"a very good film", "not a good film",
                                                    "very dull indeed", "a very good plot",
                                                    "not dull",         "天气"};
constexpr std::array<std::string_view, 6> kLabels = {"pos", "neg", "neg", "Pos", "pos|so", "so"};
constexpr std::array<double, 6> kNumbers = {1, 2, 3, 1.5, 0, 7};
const Execution kOneThread{.threads = 1};

Rows rows_for(const Schema& schema) {
  Rows rows{kTexts, kLabels};
  if (!schema.numeric.empty()) rows.numbers = kNumbers;
  if (!schema.category.empty()) rows.categories = kLabels;
  return rows;
}

std::vector<std::string> sound_models() {
  const auto make = [](const Options& options, const Schema& schema = {}) {
    return train(rows_for(schema), options, schema, kOneThread);
  };
  std::vector<std::string> models;
  for (const Model& model :
       {make({}), make({.kind = Kind::multinomial, .ngrams = 2}), make({.kind = Kind::bernoulli}),
        make({.kind = Kind::nbsvm}), make({.multi_label = true}),
        make({}, {{"text"}, {"size"}, {"shop"}}), make({.kind = Kind::gaussian}, {{}, {"size"}}),
        make({.kind = Kind::categorical}, {{}, {}, {"shop"}}),
        compact(make({}), {.keep_rare = true}, kOneThread)}) {
    models.push_back(model.to_bytes());
  }
  return models;
}

void edit(std::string& bytes, FuzzedDataProvider& input) {
  const auto at = input.ConsumeIntegral<std::uint16_t>() % (bytes.size() + 1);
  const auto choice = input.ConsumeIntegral<std::uint8_t>();
  const std::string other = input.ConsumeBytesAsString(choice % 9);
  bytes.replace(at, choice < 224 ? other.size() : choice < 248 ? choice % 4 : bytes.size(), other);
}

std::string edit_sections(const std::string& model, FuzzedDataProvider& input) {
  const ModelFile file = ModelFile::copy_of(model);
  std::vector<std::string> sections;
  for (std::size_t index = 0; index < file.sections(); ++index) {
    sections.emplace_back(file.check(index).whole().view);
  }
  while (input.remaining_bytes() > 0) {
    edit(sections[input.ConsumeIntegral<std::uint8_t>() % sections.size()], input);
  }
  std::vector<StoredBytes> edited;
  edited.reserve(sections.size());
  for (const std::string& section : sections) edited.emplace_back(SharedBytes{section, nullptr});
  return ModelFile(std::move(edited)).to_bytes();
}

template <class Step>
void attempt(Step step) {
  try {
    step();
  } catch (const Error&) {
    // Refusing a damaged model is right.
  }
}

void use(const Model& model) {
  const Rows rows = rows_for(model.schema());
  attempt([&] {
    model.predict(rows, {.top = 2}, kOneThread);
    model.explain(rows, 1);
  });
  attempt([&] { model.verify(kOneThread); });
  attempt([&] { model.telling_features(3); });
  attempt([&] { model.for_each_count([](std::string_view, std::span<const ClassCount>) {}); });
  attempt([&] {
    Trainer trainer(model, kOneThread);
    trainer.add(rows.slice(0, 1));
    trainer.finish();
  });
}

void fuzz(FuzzedDataProvider input) {
  static const std::vector<std::string> models = sound_models();
  std::string bytes = models[input.ConsumeIntegral<std::uint8_t>() % models.size()];
  if (input.ConsumeIntegral<std::uint8_t>() < 240) bytes = edit_sections(bytes, input);
  while (input.remaining_bytes() > 0) edit(bytes, input);
  attempt([&] { use(Model::from_bytes(bytes)); });
}

}  // namespace
}  // namespace bayesift

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bayesift::fuzz({data, size});
  return 0;
}
