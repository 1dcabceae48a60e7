// Labels the texts on the command line with a saved model. It needs only bayesift::model.

#include <bayesift/model.hpp>
#include <iostream>

int main(int count, char** arguments) try {
  if (count < 3) {
    std::cerr << "usage: predict MODEL TEXT...\n";
    return 2;
  }
  const bayesift::Model model = bayesift::Model::load(arguments[1]);
  const std::vector<std::string_view> texts(arguments + 2, arguments + count);
  const bayesift::Predictions predictions = model.predict({.texts = texts});
  for (std::size_t row = 0; row < texts.size(); ++row) {
    std::cout << model.classes()[predictions[row].ranked[0].class_index].label << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
