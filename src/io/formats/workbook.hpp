#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/unpack.hpp"
#include "io/formats/sheet_values.hpp"
#include "io/formats/table.hpp"
#include "io/formats/xml.hpp"

namespace bayesift::io {

/// Throws Unreadable for an office document of another kind.
bool is_workbook(const Archive& archive);

/// The table of the sheet that the options name, or else of the one that holds the data.
std::unique_ptr<Table> open_workbook(Archive archive, const std::string& name,
                                     const Request& request);

/// What the sheets of an xlsx file share.
struct Workbook {
  struct Sheet {
    std::string name;
    std::string part;
    bool is_hidden;
  };

  explicit Workbook(Archive file);

  struct Value {
    std::string_view text;
    CellType type = CellType::string;
  };

  /// What a cell of a `type` and `style` shows. It may lie in `stored`, which is rewritten.
  Value value_of(std::string_view type, std::size_t style, std::string& stored) const;
  /// Throws Unreadable if the part is missing.
  Stream open(const std::string& part) const;

  Archive archive;
  std::vector<Sheet> sheets;
  std::string strings;
  std::vector<std::uint32_t> string_ends;
  std::vector<NumberFormat> styles;
  bool counts_from_1904 = false;
  /// Whether its writer asks that every formula be computed when it is opened.
  bool awaits_computing = false;
};

/// Gathers the text of a cell or a shared string from its elements.
class CellText {
 public:
  void open(const XmlTag& tag);
  void close(std::string_view name);
  void add(std::string_view piece);

  std::string text;

 private:
  bool is_in_value_ = false;
  bool is_in_pronunciation_ = false;
};

/// A `glance` at a sheet's start leaves out what would take a pass over all of it.
enum class Look { glance, whole };

/// `sheet` is an index into Workbook::sheets.
std::unique_ptr<Table> open_sheet(std::shared_ptr<const Workbook> book, std::size_t sheet,
                                  const std::string& name, Look look = Look::whole);

/// Returns 0 if `digits` is not a number.
std::size_t to_index(std::string_view digits);

}  // namespace bayesift::io
