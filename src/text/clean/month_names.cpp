#include "text/clean/month_names.hpp"

#include <array>
#include <unordered_map>

#include "base/strings.hpp"

namespace ibwhy::text {
namespace {

// As glibc's locales shorten them, without a final dot, and with A to Z in lower case. "lip", "srp" and "lis" are the
// Polish and Czech months, which in Croatian come one earlier. Scripts that run from the right are given as codes.
constexpr std::array<std::string_view, 12> kMonthNames{
    "jan jän janv ene gen tammi jaan saus sty led sij јан ian яну янв січ сту Қаң Ιαν oca xan urt "
    "ion ean जन॰ ม.ค 一月 "
    "\u05d9\u05e0\u05d5 \u064a\u0646\u0627 \u064a\u0646\u0627\u064a\u0631 \u0698\u0627\u0646\u0648\u06cc\u0647",
    "feb févr fév fev helmi veebr vas lut úno velj феб febr фев лют Ақп Φεβ Şub ots chw feabh shk "
    "फ़र॰ ก.พ 二月 "
    "\u05e4\u05d1\u05e8 \u0641\u0628\u0631 \u0641\u0628\u0631\u0627\u064a\u0631 \u0641\u0648\u0631\u06cc\u0647",
    "mar mär mrz mars mrt maalis märts kov bře ožu мар márc бер сак Нау Μαρ Μάρ març maw márta mac मार्च "
    "มี.ค 三月 "
    "\u05de\u05e8\u05e5 \u0645\u0627\u0631 \u0645\u0627\u0631\u0633",
    "apr avril avr abr april huhti bal kwi dub tra апр ápr кві кра Сәу Απρ nis api ebr aib pri "
    "अप्रैल เม.ย 四月 "
    "\u05d0\u05e4\u05e8 \u0623\u0628\u0631 \u0623\u0628\u0631\u064a\u0644 \u0622\u0648\u0631\u06cc\u0644",
    "may mai mag mei maj touko maí geg kvě máj svi мај май мая тра Мам Μαΐ Μάι maig beal मई พ.ค 五月 "
    "\u05de\u05d0\u05d9 \u0645\u0627\u064a \u0645\u0627\u064a\u0648 \u0645\u0647",
    "jun juin giu juni kesä jún juuni jūn birž cze čen јун iun юни июн чер чэр Мау Ιουν Ιούν haz "
    "juny xuñ eka meh meith qer जून มิ.ย 六月 "
    "\u05d9\u05d5\u05e0 \u064a\u0648\u0646 \u064a\u0648\u0646\u064a\u0648 \u0698\u0648\u0626\u0646",
    "jul juil jui lug juli heinä júl juuli jūl liep lip čec јул iul юли июл лип ліп Шіл Ιουλ Ιούλ "
    "tem xul uzt gor iúil kor जुल॰ ก.ค 七月 "
    "\u05d9\u05d5\u05dc \u064a\u0648\u0644 \u064a\u0648\u0644\u064a\u0648 \u0698\u0648\u0626\u06cc\u0647",
    "aug août aoû ago elo ágú rugp sie srp avg kol авг сер жні Там Αυγ Αύγ ağu ag abu aws lún gsh "
    "agu ogos अग॰ ส.ค 八月 "
    "\u05d0\u05d5\u05d2 \u0623\u063a\u0633 \u0623\u063a\u0633\u0637\u0633 \u0627\u0648\u062a",
    "sep sept set syys rugs wrz zář ruj сеп szept сен вер Қыр Σεπ eyl ira med mfómh sht सित॰ ก.ย 九月 "
    "\u05e1\u05e4\u05d8 \u0633\u0628\u062a \u0633\u0628\u062a\u0645\u0628\u0631 "
    "\u0633\u067e\u062a\u0627\u0645\u0628\u0631",
    "oct okt ott out loka spal paź říj окт жов кас Қаз Οκτ eki urr hyd dfómh tet अक्तू॰ ต.ค 十月 "
    "\u05d0\u05d5\u05e7 \u0623\u0643\u062a \u0623\u0643\u062a\u0648\u0628\u0631 \u0627\u0643\u062a\u0628\u0631",
    "nov marras nóv lapkr lis stu нов ное ноя лис ліс Қар Νοε Νοέ kas aza tach samh nën नव॰ พ.ย 十一月 "
    "\u05e0\u05d5\u05d1 \u0646\u0648\u0641 \u0646\u0648\u0641\u0645\u0628\u0631 "
    "\u0646\u0648\u0627\u0645\u0628\u0631",
    "dec dez déc dic des joulu dets gruod gru pro дец дек гру сне Жел Δεκ ara abe rha noll dhj dis "
    "दिस॰ ธ.ค 十二月 "
    "\u05d3\u05e6\u05de \u062f\u064a\u0633 \u062f\u064a\u0633\u0645\u0628\u0631 "
    "\u062f\u0633\u0627\u0645\u0628\u0631",
};

constexpr bool is_month_letter(char letter) {
  return is_letter(letter) || letter == '.' || static_cast<unsigned char>(letter) >= 0x80;
}

// Japanese, Chinese and Korean count their months, and so does Vietnamese.
std::string_view take_counted_month(Cursor& cursor) {
  Cursor at = cursor;
  const bool is_vietnamese = at.take("Thg ");
  const std::string_view number = at.take_while<is_digit>(2);
  if (number.empty() || !(is_vietnamese || at.take("月") || at.take("월"))) return "";
  cursor = at;
  return number;
}

}  // namespace

std::string_view take_month_word(Cursor& cursor) {
  constexpr std::size_t kLongestMonth = 24;
  if (const std::string_view number = take_counted_month(cursor); !number.empty()) return number;
  if (!cursor.take("de ")) cursor.take("d'");  // Catalan
  return cursor.take_while<is_month_letter>(kLongestMonth);
}

int month_called(std::string_view word) {
  static const auto kMonths = [] {
    std::unordered_map<std::string_view, int> months;
    for (std::size_t month = 0; month < kMonthNames.size(); ++month) {
      for (const std::string_view name : split_words(kMonthNames[month])) months.emplace(name, month + 1);
    }
    return months;
  }();
  if (const auto number = Cursor(word).take_number(1, 2)) return static_cast<int>(*number);
  if (word.ends_with('.')) word.remove_suffix(1);
  const auto known = kMonths.find(to_lower(word));
  return known != kMonths.end() ? known->second : 0;
}

}  // namespace ibwhy::text
