#include <gmock/gmock.h>

#include "base/limits.hpp"
#include "input/html.hpp"
#include "input/seen.hpp"

namespace ibwhy::input {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string mail(const std::string& headers_and_body) {
  return "From: a@example.org\nSubject: help\n" + headers_and_body;
}

std::string multipart(const std::string& kind, const std::vector<std::string>& parts, const std::string& mark = "cut") {
  std::string text = "Content-Type: multipart/" + kind + "; boundary=" + mark + "\n\n";
  for (const std::string& part : parts) text += "--" + mark + "\n" + part + "\n";
  return text + "--" + mark + "--\n";
}

TEST(Html, BlocksAndBreaksEndLinesAndSourceLinesDoNot) {
  EXPECT_EQ(html_to_text("<div>one\n  line</div><p><b>two</b> <i>words</i><br>&lt;3&gt;&nbsp;x</p>").text,
            "one line\ntwo words\n<3> x\n");
}

TEST(Html, PreformattedTextKeepsItsLines) {
  EXPECT_EQ(html_to_text("<pre>a\n\tb</pre><div style='white-space: pre-wrap'>c\nd</div>").text, "a\n\tb\nc\nd\n");
}

TEST(Html, CellsShareALineAndScriptsAreHidden) {
  EXPECT_EQ(
      html_to_text("<style>p{}</style><table><tr><td>a</td><td>b</td></tr><tr><td>c</table><script>x</script>").text,
      "a b\nc\n");
}

TEST(Html, StrayBytesHideNothing) {
  using namespace std::string_literals;
  EXPECT_EQ(html_to_text("<p>caf\xc3\xa9</p>").text, "caf\xc3\xa9\n");
  EXPECT_EQ(html_to_text("<p>a\xa0z\0z</p><p>after</p>"s).text, "a z z\nafter\n");
}

TEST(Html, TextAfterTheEndOfThePageIsKept) {
  EXPECT_THAT(html_to_text("<html><body>one</body></html>\n<html><body>two</body></html>").text, HasSubstr("two"));
}

TEST(Html, AKernelPriorityIsNoTag) {
  EXPECT_EQ(see_bytes("<3>error <pre>\n<4>next\n").texts, (Texts{{"in", "<3>error <pre>\n<4>next\n"}}));
}

TEST(Html, DepthAndSizeHaveLimits) {
  EXPECT_THAT(see_bytes(repeated("<div>", 150) + "x").gaps, IsEmpty());
  EXPECT_THAT(see_bytes(repeated("<div>", 100'000)).gaps, ElementsAre(HasSubstr("limit of 200 levels")));
  EXPECT_THAT(see_bytes("<html>" + std::string(limits::kDocumentBytes, 'x')).gaps,
              ElementsAre(HasSubstr("limit of 32 MiB")));
}

TEST(Html, AttributesAndNamesHaveLimits) {
  std::string attributes;
  std::string tags;
  for (int number = 0; number < 2 * limits::kHtmlNames; ++number) {
    attributes += " a" + std::to_string(number);
    tags += "<br a" + std::to_string(number) + ">";
  }
  const std::string allowed = attributes.substr(0, attributes.find(" a175"));
  EXPECT_THAT(see_bytes(repeated("<p" + allowed + ">x</p>", 100)).gaps, IsEmpty());
  const Seen seen = see_bytes("<p>before</p><p" + attributes + ">");
  EXPECT_EQ(seen.texts.at("in"), "before\n");
  EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("limit of 175 attributes")));
  EXPECT_THAT(see_bytes(tags).gaps, ElementsAre(HasSubstr("limit of 10,000 names")));
}

TEST(Html, ALongPageLosesNothingBetweenItsPieces) {
  const std::string page = repeated("<div class='x'>caf\xc3\xa9 &lt;1&gt;<!-- no --></div><script>a<b</script>", 9000);
  EXPECT_TRUE(html_to_text(page).text == repeated("caf\xc3\xa9 <1>\n", 9000));
}

TEST(Json, DepthHasALimitThatBracketsInALogDoNotReach) {
  EXPECT_THAT(see_bytes(repeated("[", 201)).gaps, ElementsAre(HasSubstr("JSON deeper than the limit of 200 levels")));
  EXPECT_THAT(see_bytes(repeated("{\"a\": ", 1000)).gaps, ElementsAre(HasSubstr("limit of 200 levels")));
  EXPECT_THAT(see_bytes(repeated("[", 200) + repeated("]", 200)).gaps, IsEmpty());
  EXPECT_THAT(see_bytes("{\"a\": \"\\\"" + repeated("[", 300) + "\"}").gaps, IsEmpty());
  EXPECT_THAT(see_bytes(repeated("[ 1.5] \x1b[0m up\n", 300)).gaps, IsEmpty());
}

TEST(Mail, QuotedPrintableAndItsCharsetAreUndone) {
  const Seen seen =
      see_bytes(mail("Content-Type: text/plain;\r\n charset=iso-8859-1\r\nContent-Transfer-Encoding: "
                     "quoted-printable\r\n\r\nsta=\r\ntus=3D12 =E9"));
  EXPECT_EQ(seen.texts, (Texts{{"in", "status=12 \xc3\xa9"}}));
  EXPECT_THAT(seen.gaps, IsEmpty());
}

TEST(Mail, PastedHeadersWithNoEncodingAreLeftAlone) {
  const std::string pasted = mail("\nstatus=12\n");
  EXPECT_EQ(see_bytes(pasted).texts, (Texts{{"in", pasted}}));
}

TEST(Mail, AttachmentsAndForwardedMailAreRead) {
  const Seen seen = see_bytes(mail(multipart(
      "mixed",
      {"\nbody", "Content-Type: application/octet-stream; name=job.out\nContent-Transfer-Encoding: base64\n\nbG9n",
       "Content-Type: message/rfc822\n\n" + mail("Content-Type: text/html\n\nfirst<br>second")})));
  EXPECT_EQ(seen.texts, (Texts{{"in", "body"}, {"in/job.out", "log"}, {"in/part 3", "first\nsecond\n"}}));
  EXPECT_THAT(seen.gaps, IsEmpty());
}

TEST(Mail, OnlyOneAlternativeIsRead) {
  const std::string text = repeated("a line\n", 20);
  const std::string html = "Content-Type: text/html\n\n<p>rich</p>";
  EXPECT_EQ(see_bytes(mail(multipart("alternative", {"\n" + text, html}))).texts, (Texts{{"in", text}}));
  EXPECT_EQ(see_bytes(mail(multipart("alternative", {"\nSee the HTML.", html}))).texts, (Texts{{"in", "rich\n"}}));
}

TEST(Mail, OneThatIsCutShortIsAGap) {
  const std::string whole = mail(multipart("mixed", {"\nbody", "\nsecond part"}));
  const Seen seen = see_bytes(whole.substr(0, whole.size() - 12));
  EXPECT_EQ(seen.texts.at("in"), "body");
  EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("cut short")));
}

TEST(Mail, DepthHasALimit) {
  std::string body = "\ntext";
  for (int depth = 0; depth <= limits::kMarkupDepth; ++depth)
    body = multipart("mixed", {body}, std::to_string(depth) + "x");
  EXPECT_THAT(see_bytes(mail(body)).gaps, ElementsAre(HasSubstr("limit of 200 levels")));
}

TEST(Mailbox, EachMessageIsDecodedAndASentenceStartsNone) {
  const std::string separator = "From a at example.org  Tue Mar  4 02:17:03 2025\n";
  const std::string first = mail("\nFrom the log:\nit broke\n\n");
  const Seen seen = see_bytes(separator + first + separator + mail("Content-Transfer-Encoding: base64\n\nbG9n\n"));
  EXPECT_EQ(seen.texts, (Texts{{"in/message 1", first}, {"in/message 2", "log"}}));
}

}  // namespace
}  // namespace ibwhy::input
