#include "cli/verb.hpp"

namespace bayesift::cli {

std::span<const VerbEntry> all_verbs() {
  static constexpr VerbEntry kVerbs[] = {
      {"train", make_train},        //
      {"predict", make_predict},    //
      {"evaluate", make_evaluate},  //
      {"explain", make_explain},    //
      {"inspect", make_inspect},    //
      {"tokenize", make_tokenize},  //
      {"correct", make_correct},    //
      {"update", make_update},      //
      {"forget", make_forget},      //
      {"merge", make_merge},        //
      {"compact", make_compact},    //
      {"audit", make_audit},        //
      {"label", make_label},        //
      {"serve", make_serve},        //
      {"generate", make_generate},  //
  };
  return kVerbs;
}

}  // namespace bayesift::cli
