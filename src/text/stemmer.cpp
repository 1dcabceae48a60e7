#include "text/stemmer.hpp"

#include <fmt/core.h>
#include <libstemmer.h>
#include <xxhash.h>

#include <array>
#include <new>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

/// Roots and endings of one script. Each root is tried with each ending.
struct Probe {
  std::string_view roots;
  std::string_view endings;
};

// Models record what comes of these, so they must never change.
constexpr std::array<Probe, 8> kProbes = {{
    {"past lop gemaak organ univers emerg geolog nation häus fuer kitap mengajar çalış kőház ëlèv",
     " a e i o u s t n en er es et em ed ly al ar as os is us at it ul um an in on ia ie ée és ão "
     "ų ą ă ë ș ț ţ ş 's 'ing ing ers ene ens ern est ert ets ede ies ied ist ism ity ize ise "
     "ive ous ful ent ant ait ais aux eux ons ado ada ido ando iendo ato are ere ire ung ige lig "
     "lich isch heit keit heid heden lijk baar tje ste nis erin erinnen arna erna ande ende else "
     "het ness ment able ation acion ación ação azione amente issement euse ssa lla sta ksi nen "
     "ban nak val ság lar ler dan nın miş kan nya lah ului ilor ație aţie ais ams uose aren "
     "etan tasun acht eacht ovati ima"},
    {"книг красн ёлк говор",
     " а е и о у ы я ь ой ый ая ое ие ов ам ах ом ет ит ут ят ла ли ть ся сь ами ого ему ость ейш "
     "ивши ённый ује ама има"},
    {"άνθρωπ γραφ", " ος ου ο ε οι ων ους α ες η ης ει ουμε ετε ουν ματα ικός ότητα ισμός οντας"},
    {"كتاب الكتاب وبالمدرس سيكتب", " ة ه ها هم ات ان ون ين ي نا كم وا تما"},
    {"գրք աշխատ", " ը ի ով ում ից եր ներ ների ել ած ություն ական"},
    {"किताब लड़क घर", " ा े ी ों ें ियाँ ता ते ना कर को ले मा लाई हरू छन्"},
    {"மரம புத்தக", " ் ங்கள் த்தை த்தில் ும் ா ுக்கு ின் ோடு"},
    {"קינד געזאג", " ער ן ט ס עס ונג לעך הייט דיק"},
}};

}  // namespace

Stemmer::Stemmer(const std::string& language)
    : stemmer_(sb_stemmer_new(language.c_str(), "UTF_8"), sb_stemmer_delete) {
  if (stemmer_) return;
  std::string names;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name)
    names.append(*name).append(", ");
  throw UsageError(fmt::format("--stem takes one of {}not '{}'.", names, language));
}

std::string_view Stemmer::stem(std::string_view word) {
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  if (stem == nullptr) throw std::bad_alloc();
  const std::size_t size = sb_stemmer_length(stemmer_.get());
  return size == 0 ? word : std::string_view(reinterpret_cast<const char*>(stem), size);
}

std::uint64_t stemmer_fingerprint(const std::string& language) {
  Stemmer stemmer(language);
  std::string stems;
  std::string word;
  for (const Probe& probe : kProbes) {
    for_each_piece(probe.roots, " ", [&](std::string_view root) {
      for_each_piece(probe.endings, " ", [&](std::string_view ending) {
        stems.append(stemmer.stem(word.assign(root).append(ending))).push_back(' ');
      });
    });
  }
  return XXH3_64bits(stems.data(), stems.size()) | 1;
}

void require_same_stemmer(const std::string& language, std::uint64_t fingerprint) {
  if (fingerprint == 0 || fingerprint == stemmer_fingerprint(language)) return;
  throw ModelError(fmt::format(
      "the model was trained with another version of Snowball's {} stemmer, which cuts words "
      "differently. Train it again here, or use it where it was trained.",
      language));
}

}  // namespace bayesift
