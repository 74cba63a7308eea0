#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/limits.hpp"
#include "input/packed.hpp"
#include "input/seen.hpp"
#include "input/sniff.hpp"

namespace ibwhy::input {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string worksheet(const std::string& rows, const std::string& after = "") {
  return "<worksheet><sheetData>" + rows + "</sheetData>" + after + "</worksheet>";
}

// With one sheet, which comes first as it does from several programs.
std::string xlsx(const std::string& sheet, std::vector<Item> parts = {}, const std::string& properties = "") {
  parts.insert(parts.begin(), {"xl/worksheets/sheet1.xml", sheet});
  parts.push_back({"xl/workbook.xml", "<workbook>" + properties + R"(<sheets><sheet name="A"/></sheets></workbook>)"});
  parts.push_back({"[Content_Types].xml", "<Types/>"});
  return zip(parts);
}

std::string ods(const std::string& tables, const std::string& styles = "") {
  return zip(
      {{"mimetype", "application/vnd.oasis.opendocument.spreadsheet"},
       {"content.xml", R"(<o:document-content xmlns:o="o" xmlns:t="t">)" + styles + tables + "</o:document-content>"},
       {"Thumbnails/thumbnail.png", "picture"}});
}

// "A:2 a|b" for each row.
std::vector<std::string> rows_in(const std::string& file) {
  const Seen seen = see_bytes(file);
  EXPECT_THAT(seen.gaps, IsEmpty());
  EXPECT_THAT(seen.texts, IsEmpty());
  std::vector<std::string> rows;
  for (const Sheet& sheet : seen.workbooks.at(0).sheets) {
    for (const Sheet::Row& row : sheet.rows) {
      rows.push_back(fmt::format("{}{}:{} {}", sheet.is_hidden ? "hidden " : "", sheet.name, row.number,
                                 fmt::join(row.cells, "|")));
    }
  }
  return rows;
}

std::vector<std::string> refusals_of(const std::string& file) {
  const Seen seen = see_bytes(file);
  EXPECT_EQ(seen.workbooks.size(), 0U);
  return seen.gaps;
}

TEST(Workbooks, EveryKindOfCellGivesItsText) {
  const std::string strings =
      "<sst><si><t>a &amp; "
      "b</t></si><si><r><t>le</t></r><r><rPr/><t>af1_x000D_</t></r><rPh><t>hint</t></rPh></si></sst>";
  const std::string rows =
      R"(<row r="2"><c r="A2" t="s"><v>0</v></c><c r="C2" t="s"><v>1</v></c><c t="inlineStr"><is><t>in</t></is></c></row>)"
      R"(<row><c><v>7.0</v></c><c><v>1.1000000000000001</v></c><c t="b"><v>1</v></c><c r="Z3" s="4"/></row>)"
      R"(<row r="9"><c><f>A3+1</f><v>8</v></c><c t="str"><f>X()</f><v/></c><c><f>A9</f><v/></c><c t="e"><v>#REF!</v></c></row>)";
  EXPECT_THAT(rows_in(xlsx(worksheet(rows), {{"xl/sharedStrings.xml", strings}, {"xl/vbaProject.bin", "macros"}})),
              ElementsAre("A:2 a & b||leaf1|in", "A:3 7|1.1|TRUE", "A:9 8||=|#REF!"));
}

TEST(Workbooks, AZeroThatAwaitsCalculationIsNoValue) {
  const std::string sheet = worksheet("<row><c><f>A9</f><v>0</v></c><c><f>A8</f><v>7</v></c><c><v>0</v></c></row>");
  EXPECT_THAT(rows_in(xlsx(sheet, {}, R"(<calcPr fullCalcOnLoad="1"/>)")), ElementsAre("A:1 =|7|0"));
  EXPECT_THAT(rows_in(xlsx(sheet)), ElementsAre("A:1 0|7|0"));
}

TEST(Workbooks, AStyleMakesADateOfANumber) {
  const Item styles{
      "xl/styles.xml",
      R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd\.mm"/>)"
      R"(<numFmt numFmtId="165" formatCode="[Red]0&quot; days&quot;"/></numFmts>)"
      R"(<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="16"/><xf numFmtId="17"/>)"
      R"(<xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>)"};
  const std::string sheet =
      worksheet(R"(<row><c><v>45666</v></c><c s="1"><v>45666</v></c><c s="2"><v>12055</v></c>)"
                R"(<c s="3"><v>45666</v></c><c s="4"><v>45666</v></c><c s="1"><v>7</v></c></row>)");
  EXPECT_THAT(rows_in(xlsx(sheet, {styles})), ElementsAre("A:1 45666|2025-01-09|Jan-33|2025-01-09|45666|7"));
  EXPECT_THAT(
      rows_in(xlsx(worksheet(R"(<row><c s="1"><v>44204</v></c></row>)"), {styles}, R"(<workbookPr date1904="1"/>)")),
      ElementsAre("A:1 2025-01-09"));
}

TEST(Workbooks, MergedCellsRepeatDownwardsOnly) {
  const std::string rows =
      R"(<row><c><v>1</v></c></row><row><c r="C2"><v>2</v></c></row><row r="4"><c r="C4"><v>3</v></c></row>)";
  EXPECT_THAT(rows_in(xlsx(worksheet(rows, R"(<mergeCells><mergeCell ref="A1:B3"/></mergeCells>)"))),
              ElementsAre("A:1 1", "A:2 1||2", "A:4 ||3"));
}

TEST(Workbooks, SheetsAreFoundByTheirRelationships) {
  const std::string file = zip({
      {"xl/workbook.xml", R"(<x:workbook xmlns:x="x" xmlns:r="r"><x:sheet name="R&amp;D" r:id="b"/>)"
                          R"(<x:sheet name="Old" state="hidden" r:id="a"/></x:workbook>)"},
      {"xl/_rels/workbook.xml.rels", R"(<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"/>)"
                                     R"(<Relationship Id="b" Target="/xl/worksheets/other.xml"/></Relationships>)"},
      {"xl/worksheets/sheet1.xml", worksheet("<row><c><v>1</v></c></row>")},
      {"xl/worksheets/other.xml", worksheet("<row><c><v>2</v></c></row>")},
  });
  EXPECT_THAT(rows_in(file), ElementsAre("R&D:1 2", "hidden Old:1 1"));
  EXPECT_EQ(see_bytes(compressed(tar({{"site/plan", file}}))).workbooks.at(0).name, "in/site/plan");
}

TEST(Workbooks, OpenDocumentIsReadAlike) {
  const std::string table =
      R"(<t:table t:name="A" t:style-name="s"><t:table-row t:number-rows-repeated="2"><t:table-cell/></t:table-row>)"
      R"(<t:table-row><t:table-cell t:number-rows-spanned="2"><o:annotation><p>note</p></o:annotation><p>le<span>af</span></p>)"
      R"(</t:table-cell><t:table-cell t:number-columns-repeated="2" o:value="7"><p>7.00</p></t:table-cell></t:table-row>)"
      R"(<t:table-row><t:covered-table-cell/><t:table-cell o:date-value="2025-01-09"><p>09.01.25</p></t:table-cell></t:table-row>)"
      R"(<t:table-row t:number-rows-repeated="1048000"><t:table-cell t:number-columns-repeated="16384"/></t:table-row></t:table>)";
  EXPECT_THAT(rows_in(ods(table, R"(<style name="s"><table-properties t:display="false"/></style>)")),
              ElementsAre("hidden A:3 leaf|7|7", "hidden A:4 leaf|2025-01-09"));
}

TEST(Workbooks, AZipFileOfLogsMayHaveAFolderOfTheSameName) {
  EXPECT_EQ(see_bytes(zip({{"xl/messages", "one"}, {"xl/topology.xml", "two"}})).texts,
            (Texts{{"in/xl/messages", "one"}, {"in/xl/topology.xml", "two"}}));
}

TEST(Workbooks, ADamagedOneIsNotReadInPart) {
  const std::string whole = xlsx(worksheet("<row><c><v>1</v></c></row>"));
  for (const std::string& file : {
           xlsx("<worksheet><sheetData><row><c><v>1</v></c></row>"),
           xlsx(worksheet(R"(<row><c t="s"><v>3</v></c></row>)")),
           xlsx(worksheet(R"(<row><c r="12"><v>3</v></c></row>)")),
           xlsx(R"(<!DOCTYPE w [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>)" + worksheet("<row><c><v>&b;</v></c></row>")),
           zip({{"xl/workbook.xml", R"(<workbook><sheet name="A"/></workbook>)"}}),
           whole.substr(0, whole.size() / 2),
       }) {
    EXPECT_THAT(refusals_of(file), ElementsAre(HasSubstr("damaged")));
  }
}

TEST(Workbooks, OnePastALimitIsRefused) {
  std::string attributes;
  std::string names;
  for (int count = 0; count <= 2 * limits::kHtmlNames; ++count) {
    attributes += fmt::format(" a{}=''", count);
    names += fmt::format("<t{}/>", count);
  }
  const Item long_text{"xl/sharedStrings.xml",
                       "<sst><si><t>" + std::string(limits::kMebibyte, 'a') + "</t></si></sst>"};
  for (const auto& [file, limit] : std::vector<std::pair<std::string, std::string>>{
           {xlsx(std::string(limits::kWorkbookBytes + 1, ' ')), "128 MiB"},
           {xlsx(worksheet(repeated(R"(<row><c t="s"><v>0</v></c></row>)", 129)), {long_text}), "128 MiB"},
           {ods(R"(<table><table-cell number-columns-repeated="4000000000"/><table-cell value="1"/></table>)"),
            "4,000,000 cells"},
           {xlsx(repeated("<a>", 201)), "200 levels"},
           {xlsx("<a" + attributes + "/>"), "175 attributes"},
           {xlsx(worksheet(names)), "10,000 distinct names"},
       }) {
    EXPECT_THAT(refusals_of(file), ElementsAre(HasSubstr(limit)));
  }
}

std::string compound_file(const std::string& entry) {
  std::string file = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
  file.resize(2 * kSniffBytes);
  for (const char letter : entry) file += {letter, '\0'};
  return file;
}

TEST(Workbooks, OtherFormatsSayHowToSaveThem) {
  EXPECT_THAT(refusals_of(compound_file("Workbook")),
              ElementsAre("in is an .xls workbook, which is not read; save it as .xlsx or CSV"));
  EXPECT_THAT(refusals_of(compound_file("EncryptedPackage")), ElementsAre(HasSubstr("without the password")));
  EXPECT_THAT(refusals_of(zip({{"xl/workbook.bin", "binary"}})), ElementsAre(HasSubstr(".xlsb")));
  EXPECT_EQ(see_bytes(compound_file("__substg1.0_1000001F")).texts.size(), 1U);
}

}  // namespace
}  // namespace ibwhy::input
