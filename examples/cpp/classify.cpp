// Trains on a file of labelled rows, and labels the texts that follow it on the command line.

#include <bayesift/input.hpp>
#include <bayesift/trainer.hpp>
#include <iostream>

namespace {

bayesift::Model train_on(const std::string& path) {
  auto reader = bayesift::Reader::for_training({{path}}, {}, {});
  bayesift::Trainer trainer(reader.options(), reader.schema());
  reader.read([&](const bayesift::Batch& batch) { trainer.add(batch.rows); });
  return trainer.finish();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) {
    std::cerr << "usage: classify DATA TEXT...\n";
    return 2;
  }
  const bayesift::Model model = train_on(arguments[1]);
  const std::vector<std::string_view> texts(arguments + 2, arguments + count);
  const bayesift::Predictions predictions = model.predict({.texts = texts});
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const bayesift::Guess& best = predictions[row].ranked[0];
    std::cout << model.classes()[best.class_index].label << ' ' << best.probability << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
