#include "bayesift/matrix.hpp"

#include <nanobind/stl/optional.h>

#include <vector>

#include "arrays.hpp"
#include "bayesift/errors.hpp"
#include "run.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;
using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;
using AnyVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T, class Array>
const T* data_if(const Array& array) {
  return array.dtype() == nb::dtype<T>() ? static_cast<const T*>(array.data()) : nullptr;
}

matrix::Values values_of(const AnyArray& array) {
  if (const auto* data = data_if<double>(array)) return data;
  if (const auto* data = data_if<float>(array)) return data;
  if (const auto* data = data_if<std::int64_t>(array)) return data;
  if (const auto* data = data_if<std::int32_t>(array)) return data;
  if (const auto* data = data_if<std::uint8_t>(array)) return data;
  throw nb::type_error("the matrix has values of another type");
}

matrix::Indices indices_of(const AnyVector& array) {
  if (const auto* data = data_if<std::int32_t>(array)) return std::span(data, array.size());
  if (const auto* data = data_if<std::int64_t>(array)) return std::span(data, array.size());
  throw nb::type_error("the matrix has indices of another type");
}

/// A view, with the arrays that it points into.
struct HeldMatrix {
  matrix::Matrix view;
  std::vector<AnyArray> arrays;
};

HeldMatrix dense(const AnyArray& values) {
  if (values.ndim() != 2) throw nb::type_error("the matrix needs two dimensions");
  const matrix::Dense layout = {values.stride(0), values.stride(1)};
  return {{values.shape(0), values.shape(1), values_of(values), layout}, {values}};
}

HeldMatrix sparse(std::size_t rows, std::size_t width, const AnyVector& values,
                  const AnyVector& starts, const AnyVector& columns) {
  if (values.size() != columns.size()) throw DataError("the sparse matrix is damaged.");
  const matrix::Sparse layout = {indices_of(starts), indices_of(columns)};
  return {{rows, width, values_of(AnyArray(values)), layout},
          {AnyArray(values), AnyArray(starts), AnyArray(columns)}};
}

void read_as(HeldMatrix& held, bool allow_negative, std::optional<double> binarize,
             const std::optional<In<std::int64_t>>& categories) {
  held.view.allow_negative = allow_negative;
  held.view.binarize = binarize;
  if (!categories) return;
  held.view.categories = span_of(*categories);
  held.arrays.emplace_back(*categories);
}

matrix::Targets targets_of(std::size_t classes, const In<std::int64_t>& class_of_row,
                           const std::optional<In<double>>& weights) {
  return {classes, span_of(class_of_row), weights ? span_of(*weights) : std::span<const double>()};
}

void sum_by_class(const HeldMatrix& held, std::size_t classes, const In<std::int64_t>& class_of_row,
                  const std::optional<In<double>>& weights, nb::handle sums) {
  const Out<double> out(sums);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  matrix::sum_by_class(held.view, targets_of(classes, class_of_row, weights), out.span(),
                       run.execution());
}

void moments_by_class(const HeldMatrix& held, std::size_t classes,
                      const In<std::int64_t>& class_of_row,
                      const std::optional<In<double>>& weights, nb::handle means,
                      nb::handle variances) {
  const Out<double> out_means(means);
  const Out<double> out_variances(variances);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  matrix::moments_by_class(held.view, targets_of(classes, class_of_row, weights), out_means.span(),
                           out_variances.span(), run.execution());
}

void score(const HeldMatrix& held, const In<double>& bias, const In<double>& weights,
           const std::optional<In<double>>& centres, nb::handle scores) {
  const Out<double> out(scores);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  if (centres) {
    matrix::quadratic_scores(held.view, span_of(bias), span_of(*centres), span_of(weights),
                             out.span(), run.execution());
  } else {
    matrix::linear_scores(held.view, span_of(bias), span_of(weights), out.span(), run.execution());
  }
}

void score_by_feature(const HeldMatrix& held, const In<double>& bias, const In<double>& weights,
                      nb::handle scores) {
  const Out<double> out(scores);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  matrix::linear_scores_by_feature(held.view, span_of(bias), span_of(weights), out.span(),
                                   run.execution());
}

void normalize(nb::handle scores, std::size_t classes, bool logarithms) {
  const Out<double> out(scores);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  const auto scale = logarithms ? matrix::Scale::logarithmic : matrix::Scale::linear;
  matrix::normalize(out.span(), classes, scale, run.execution());
}

void best_classes(const In<double>& scores, std::size_t classes, nb::handle best) {
  const Out<std::int64_t> out(best);
  const Run run({}, false);
  const nb::gil_scoped_release no_gil;
  matrix::best_classes(span_of(scores), classes, out.span(), run.execution());
}

}  // namespace

void bind_matrix(nb::module_& module) {
  nb::class_<HeldMatrix>(module, "Matrix")
      .def_static("dense", dense)
      .def_static("sparse", sparse)
      .def("read_as", read_as, "allow_negative"_a, "binarize"_a.none(), "categories"_a.none())
      .def("sum_by_class", sum_by_class, "classes"_a, "class_of_row"_a, "weights"_a.none(),
           "sums"_a)
      .def("moments_by_class", moments_by_class, "classes"_a, "class_of_row"_a, "weights"_a.none(),
           "means"_a, "variances"_a)
      .def("score", score, "bias"_a, "weights"_a, "centres"_a.none(), "scores"_a)
      .def("score_by_feature", score_by_feature, "bias"_a, "weights"_a, "scores"_a);
  module.def("normalize", normalize, "scores"_a, "classes"_a, "logarithms"_a);
  module.def("best_classes", best_classes, "scores"_a, "classes"_a, "best"_a);
}

}  // namespace bayesift::python
