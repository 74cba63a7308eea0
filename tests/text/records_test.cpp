#include <random>

#include "text/cleaned.hpp"

namespace ibwhy::text {
namespace {

using testing::ElementsAre;

// Each input is one record: "ib0: link is up" on n17, at 2024-03-04 02:17:03.
void expect_the_record(std::initializer_list<std::string_view> inputs) {
  for (const std::string_view input : inputs)
    EXPECT_THAT(hosts_and_times(input), ElementsAre("n17|2024-03-04 02:17:03|ib0: link is up")) << input;
}

TEST(JsonRecords, HaveTheirFieldsUnderManyNamesAndAtAnyDepth) {
  expect_the_record({
      R"({"@timestamp":"2024-03-04T03:17:03.25+01:00","host":"n17","syslogtag":"kernel:","msg":" ib0: link is up"})",
      R"({"date":1709518623.25,"log":"ib0: link is up\n","kubernetes":{"pod_name":"a-0","host":"n17"}})",
      R"({"labels":{"instance":"n17:9100"},"line":"ib0: link is up","timestamp":"1709518623250000000"})",
      R"({"_source":{"@timestamp":1709518623250,"host":{"name":"n17"},"message":"ib0: link is up"}})",
      R"({"fields":{"@timestamp":["2024-03-04T02:17:03Z"],"host.name":["n17"],"message":["ib0: link is up"]}})",
      R"({"result":{"_raw":"ib0: link is up","_time":"2024-03-04 02:17:03.250 CET","host":"n17"}})",
      R"({"version":"1.1","host":"n17","short_message":"ib0: link is up","timestamp":1709518623})",
      R"({"ts":1709518623250000,"node":"n17","line":12,"text":"ib0:\u0020link is up"})",
      R"({"rows":[["2024-03-04T02:17:03Z","n17","info","ib0: link is up"]]})",
      R"([1709518623.25, {"host"=>"n17", "log"=>"ib0: link is up"}])",
      R"({"data":{"result":[{"values":[["1709518623250000000","ib0: link is up"]],"stream":{"host":"n17"}}]}})",
      (R"({"resourceLogs":[{"resource":{"attributes":[{"key":"host.name","value":{"stringValue":"n17"}}]},)"
       R"("scopeLogs":[{"logRecords":[{"timeUnixNano":"1709518623250000000","body":{"stringValue":"ib0: link is up"}}]}]}]})"),
      R"({"labels":{"compute.googleapis.com/resource_name":"n17"},"textPayload":"ib0: link is up","timestamp":1709518623})",
      (R"({"results":[[{"field":"@timestamp","value":"2024-03-04 02:17:03.250"},{"field":"host","value":"n17"},)"
       R"({"field":"@message","value":"ib0: link is up"}]]})"),
      ("[\n  {\n    \"_HOSTNAME\" : \"n17\",\n    \"MESSAGE\" : \"ib0: link is up\",\n"
       "    \"__REALTIME_TIMESTAMP\" : \"1709518623250000\"\n  }\n]"),
      "> {\n>   \"host\": \"n17\", \"time\": \"2024-03-04 02:17:03\",\r\n>   \"message\": \"ib0: link is up\"\n> },",
      "\x1b[1m{\n  \x1b[34m\"host\"\x1b[0m: \"n17\", \"time\": 1709518623, \"message\": \"ib0: link is up\"\n\x1b[1m}",
      R"({"host":"n17","time":1709518623,"message":"ib0: link is up)",
  });
  EXPECT_THAT(hosts_and_times(R"(["Mar  4 02:17:03 n1 kernel: up", "Mar  4 02:17:03 n2 kernel: up"])"),
              ElementsAre("n1|Mar 4 02:17:03|up", "n2|Mar 4 02:17:03|up"));
  EXPECT_THAT(hosts_and_times(R"({"dmesg":[{"pri":6,"time":81.012463,"msg":"up"}]})"),
              ElementsAre("|81.0 s after boot|up"));
}

TEST(JsonRecords, AreDecodedWhateverBytesTheyHold) {
  EXPECT_THAT(texts_of(R"({"log":"a\/b \u003c0\u003e \"\u00e4\" \ud83d\ude00 \u001b[31mred\tc\\d\n"})"),
              ElementsAre("a/b <0> \"\u00e4\" \U0001f600 red\tc\\d"));
  EXPECT_THAT(texts_of("{\"log\":\"caf\xe9 au lait\"}"), ElementsAre("caf\xe9 au lait"));
  EXPECT_THAT(texts_of("{\n\"MESSAGE\" : [\n27,\n91,\n109,\n117,\n112\n]\n}"), ElementsAre("up"));
}

TEST(Records, NameTheMachineRatherThanThePodOrTheCollector) {
  expect_the_record({
      R"({"agent":{"hostname":"beat1"},"host":{"name":"n17"},"time":1709518623,"message":"ib0: link is up"})",
      R"({"hostname":"a-0","kubernetes":{"node":{"name":"n17"}},"time":1709518623,"message":"ib0: link is up"})",
      R"({"host":"10.1.0.7","node":"n17","source":"stdout","time":1709518623,"message":"ib0: link is up"})",
      R"({"peer":{"hostname":"n18"},"host":"n17","time":1709518623,"message":"ib0: link is up"})",
      R"({"host":"loghost1","time":1709599999,"message":"2024-03-04T02:17:03Z n17 kernel: ib0: link is up"})",
      R"({"host":"n17","message":"2024-03-04T02:17:03Z localhost kernel: ib0: link is up"})",
      R"({"pod":"a-0","node":"n17","time":1709518623,"log":"{\"host\":\"a-0\",\"msg\":\"ib0: link is up\"}"})",
      R"({"host":"head1","time":1709518623,"message":"n17: ib0: link is up"})",
      R"({"host":"n17","time":1709518623,"message":"[   81.012463] ib0: link is up"})",
  });
  EXPECT_THAT(hosts_and_times(R"({"host":"n17","message":"p1p1: up"})"), ElementsAre("n17||p1p1: up"));
  const auto host_of_library = [](std::string_view pod) {
    return cleaned_as(fmt::format(R"({{"log":"a-0:12:13 [0] NCCL INFO","pod":"{}","node_name":"n17"}})", pod),
                      [](const Line& line) { return std::string(line.library_host); });
  };
  EXPECT_THAT(host_of_library("a-0"), ElementsAre("n17"));
  EXPECT_THAT(host_of_library("launcher"), ElementsAre("a-0"));
}

TEST(Records, MayBeInsideEachOtherAndBehindPrefixes) {
  expect_the_record({
      R"({"time":1709518623,"log":"{\"host\":\"n17\",\"message\":\"ib0: link is up\"}\n"})",
      R"({"time":1709518623,"log":"host=n17 msg=\"ib0: link is up\""})",
      R"(n17: {"time":1709518623,"log":"ib0: link is up"})",
      R"(pods/a.log:12:{"time":1709518623,"host":"n17","log":"ib0: link is up"})",
      R"(2024-03-04T02:17:03Z stdout F {"host":"n17","log":"ib0: link is up"})",
      R"(2024-03-04T02:17:03+00:00 loghost1 relay[7]: host=n17 msg="ib0: link is up")",
  });
  EXPECT_THAT(hosts_and_times(R"(Mar  4 02:17:03 n17 app[7]: @cee:{"msg":"up"})"),
              ElementsAre("n17|Mar 4 02:17:03|@cee:", "n17|Mar 4 02:17:03|up"));
}

TEST(Records, LoseNoSentenceAndRepeatNone) {
  EXPECT_THAT(writers(R"({"host":"n17","msg":"job failed","error":"ibv_create_qp failed with 12"})"),
              ElementsAre("||n17|job failed", "|aside|n17|ibv_create_qp failed with 12"));
  EXPECT_THAT(texts_of(R"({"host":"n17","what":"mlx5_core 0000:0d:00.0: is up"})"),
              ElementsAre("mlx5_core 0000:0d:00.0: is up"));
  EXPECT_THAT(texts_of(R"({"short_message":"ib0: link","full_message":"ib0: link is up"})"),
              ElementsAre("ib0: link is up"));
  expect_the_record({
      R"({"host":"n17","time":1709518623,"message":"ib0: link is up","event":{"original":"<6>x: ib0: link is up"}})",
      R"({"_HOSTNAME":"n17","time":1709518623,"MESSAGE":"ib0: link is up","_CMDLINE":"grep -e link is down"})",
  });
}

TEST(Records, OfTheJournalHaveAFieldOnEachLine) {
  using namespace std::string_literals;
  const std::string start = "__CURSOR=s=4f;i=9a\n__REALTIME_TIMESTAMP=1709518623250000\n";
  expect_the_record({
      start + "MESSAGE=ib0: link is up\n_HOSTNAME=n17\n\n",
      start + "MESSAGE\n\x20\0\0\0\0\0\0\0\x1b[1mib0: link is up\n_HOSTNAME=n17\n\n"s,
      start + "_HOSTNAME=n17\nMESSAGE\n\x0a\x01\0\0\0\0\0\0ib0: link is up\n\n"s,
      "Mon 2024-03-04 02:17:03.250000 CET [s=4f;i=9a]\n    _TRANSPORT=kernel\n    MESSAGE=ib0: link is up\n"
      "    _HOSTNAME=n17\n",
  });
  EXPECT_THAT(hosts_and_times("_HOSTNAME=n1\nMESSAGE=one\n_HOSTNAME=n2\nMESSAGE=two\nThat is all."),
              ElementsAre("n1||one", "n2||two", "||That is all."));
  EXPECT_THAT(texts_of("Mon 2024-03-04 02:17:03.250000 +03 [s=4f]\n    MESSAGE=one\n            A=two\n    B=3\n"),
              ElementsAre("one", "A=two"));
  EXPECT_THAT(texts_of(start + "MESSAGE\n\x08\0\0\0\0\0\0\0one\n\ntwo\n\n"s + start + "MESSAGE=three"),
              ElementsAre("one", "two", "three"));
}

TEST(Records, MayBePairsOnOneLine) {
  expect_the_record({
      R"(ts=2024-03-04T02:17:03Z level=info msg="ib0: link is up" host=n17)",
      R"(time="2024-03-04 02:17:03", host=n17, message=ib0: link is up)",
      R"(2024-03-04T02:17:03Z {host="n17", job="kernel"} ib0: link is up)",
  });
}

TEST(Records, MayBeTheRowsOfATable) {
  for (const std::string_view table : {
           "\xef\xbb\xbf\"Time\",\"Line\",\"labels\"\r\n"
           R"(2024-03-04 02:17:03,"ib0: link is up","{""host"":""n17""}")",
           "\"@timestamp\",\"host.name\",message\n\"Mar 4, 2024 @ 02:17:03.250\",n17,\"ib0: link is up\"",
           "tsNs,Time,labelTypes,host,Line\n"
           R"(1.70952E+18,2024-03-04 02:17:03,"{""host"":""I""}",n17,ib0: link is up)",
           "Time;host;message\nMarch 4th 2024, 02:17:03.250;n17;ib0: link is up",
           "\"_raw\",\"_time\",host,source\n\"ib0: link is up\",\"2024-03-04T02:17:03.000+0000\",n17,\"/var/log/a\"",
           "Date (UTC)\tHost\tContent\n1709518623250\tn17\tib0: link is up",
           "Zeit,Rechner,Meldung\n2024-03-04 02:17:03,n17,\"ib0: link is up\"",
       }) {
    const std::vector<std::string> lines = hosts_and_times(table);
    EXPECT_THAT(lines, ElementsAre(testing::_, "n17|2024-03-04 02:17:03|ib0: link is up")) << table;
  }
  expect_the_record({R"(2024-03-04 02:17:03,n17,"ib0: link is up")", "n17;2024-03-04 02:17:03;info;ib0: link is up",
                     "1709518623250\t2024-03-04T02:17:03.250Z\tn17\tib0: link is up"});
  EXPECT_THAT(hosts_and_times("host,message\nn1,\"a \"\"b\"\",\n\nc\"\nn2,d, e\nWell, what \"now\nn3,f"),
              ElementsAre("||host,message", "n1||a \"b\",", "n1||c", "n2||d, e", testing::_, "n3||f"));
}

TEST(Records, OfATableMayEndInCarriageReturns) {
  EXPECT_THAT(hosts_and_times("host,message\rn1,is up\r"), ElementsAre("||host,message", "n1||is up"));
}

// Dated lines would make a quiet log of it.
TEST(Records, WithoutMessagesHaveNoTime) {
  EXPECT_THAT(hosts_and_times("Time,host\n2024-03-04 02:17:03,n17"), testing::Each(testing::StartsWith("||")));
  const auto is_dated = [](const Line& line) { EXPECT_FALSE(line.time); };
  LineCleaner cleaner("", is_dated);
  cleaner.feed({R"({"host":"n17","time":1709518623,"message":""})", 1});
}

TEST(Records, MayHaveBeenPickedOutByGrep) {
  EXPECT_THAT(writers("a.csv:2024-03-04 02:17:03,n01,\"it is cut\nb.csv:2024-03-04 02:17:04,n02,\"it is up\""),
              ElementsAre("a.csv||n01|it is cut", "b.csv||n02|it is up"));
  EXPECT_THAT(writers("2024-03-04 02:17:03,n01,\"it is cut\n2024-03-04 02:17:04,n02,\"it is up\""),
              ElementsAre("||n01|it is cut", "||n02|it is up"));
  EXPECT_THAT(writers("7-_HOSTNAME=n01\n8:MESSAGE=one\n--\n27-_HOSTNAME=n02\n28:MESSAGE=two"),
              ElementsAre("||n01|one", "|||--", "||n02|two"));
}

TEST(Records, AreNotSeenInOtherStructuredText) {
  for (const std::string_view input : {
           R"({"about":"ibwhy-snapshot","gaps":[{"host":"n17","time":1709518623,"message":"up"}]})",
           R"({"host":"n17","message":"a\u0020b"})",
           "{\n\"verdict\": \"unknown\",\n\"gap_details\": [\n{\"host\": \"n17\", \"message\": \"is up\"}\n]\n}",
           "{\n\"result\" : {\"output\" : {\"State\" : \"Active\"}},\n\"status\" : {\"message\" : \"success\"}\n}",
           R"({"hostname":"n17","timestamp":1709518623,"os":"Rocky Linux 9","state":"Down"})",
           R"({"result":[{"metric":{"instance":"n17"},"values":[[1709518623,"12"]]}]})",
           R"({"host":"n17","message":"up"} is what I get)",
           "{\nint x;\n}",
           "PRIORITY=3\n_HOME=/root\n",
           "node=n17 type=USER_CMD msg=audit(1709518623.120:88): pid=412",
           "NodeName=n17 State=DOWN Reason=ib0 is down",
           "Line,Host,Port,Switch,Port\n1,n17,1,leaf1,7",
           "Start,JobID,State,NodeList\n2024-03-04T02:17:03,7,CANCELLED by 12,n17",
           "2024-03-04 02:17:03,250 INFO all is well, so far",
           "2024-03-04 02:17:03,12,13",
       }) {
    expect_left_as_it_is(input);
  }
  expect_left_as_it_is(std::string(1000, '[') + R"({"host":"n17","message":"up"})");
}

std::string row(std::string_view host, int second, std::string_view message) {
  return fmt::format("2024-03-04 02:17:{:02},{},\"it is {}\"\n", second, host, message);
}

TEST(NewestFirst, IsTurnedRoundAndTiesKeepTheirOrderInTime) {
  const std::string table = row("n01", 9, "d") + row("n02", 5, "c") + row("n01", 5, "b") + row("n01", 5, "a");
  EXPECT_THAT(texts_of(table), ElementsAre("it is a", "it is b", "it is c", "it is d"));
  std::vector<double> times;
  cleaned_as(table, [&](const Line& line) { return std::to_string(times.emplace_back(line.time->seconds)); });
  EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal()), times.end());
}

TEST(NewestFirst, IsNotSeenInLogsThatFollowEachOther) {
  EXPECT_THAT(texts_of(row("n01", 8, "a") + row("n01", 9, "b") + row("n02", 5, "c") + row("n03", 1, "d")),
              ElementsAre("it is a", "it is b", "it is c", "it is d"));
  EXPECT_THAT(texts_of(row("n01", 5, "a") + row("n01", 5, "b")), ElementsAre("it is a", "it is b"));
}

TEST(NewestFirst, JoinsTheStreamsOfOneHost) {
  EXPECT_THAT(texts_of(R"([{"stream":{"host":"n1"},"values":[["1709518625","c"],["1709518623","a"]]},)"
                       R"({"stream":{"host":"n1"},"values":[["1709518626","d"],["1709518624","b"]]}])"),
              ElementsAre("a", "b", "c", "d"));
}

TEST(NewestFirst, PartsNoMessageOfALongExport) {
  const std::string padding(200'000, 'x');
  std::string input;
  for (int message = 50; message > 0; --message) {
    for (const int part : {2, 1, 0})
      input +=
          fmt::format(R"({{"time":{},"log":"{}","id":0,"pod":"{}"}})", 1709518623 + 60 * message, part, padding) + "\n";
  }
  std::string parts;
  for (const std::string& part : texts_of(input)) parts += part;
  ASSERT_EQ(parts.size(), 150U);
  for (std::size_t at = 0; at < parts.size(); at += 3) EXPECT_EQ(parts.substr(at, 3), "012") << at;
}

TEST(Records, LeaveTheCleanerAtRestOnlyIfEachLineStandsAlone) {
  const auto rests_after = [](std::string_view input, std::string_view line) {
    LineCleaner cleaner(input, [](const Line&) {});
    cleaner.feed({line, 1, true});
    return cleaner.is_at_rest();
  };
  const std::string early = R"({"time":1709518623,"log":"up"})";
  const std::string late = R"({"time":1709518624,"log":"up"})";
  EXPECT_TRUE(rests_after(early + "\n" + late, early));
  EXPECT_FALSE(rests_after(late + "\n" + early, early));
  EXPECT_FALSE(rests_after("", "{"));
  EXPECT_FALSE(rests_after("", "_HOSTNAME=n17"));
  EXPECT_FALSE(rests_after("host,message\nn1,is up", "n1,is up"));
}

TEST(Records, ThatAreDamagedNeverHideTheLinesAfterThem) {
  const std::string after = "Mar  4 02:17:03 n17 kernel: up";
  std::mt19937 random(3);
  for (const std::string_view whole : {
           "{\n \"hits\": [\n  {\"host\": \"n1\",\n   \"message\": \"a b c\", \"v\": [[1, 2], null]}\n ]\n}",
           "__CURSOR=s=1\n_HOSTNAME=n1\nMESSAGE=a b c\n",
           "time,message\n2024-03-04 02:17:03,\"a b\"\n2024-03-04 02:17:04,\"c\nd\"",
       }) {
    for (int trial = 0; trial < 200; ++trial) {
      std::string damaged(whole.substr(0, 1 + random() % whole.size()));
      damaged[random() % damaged.size()] = "{}[]\",:\\\n="[random() % 10];
      EXPECT_THAT(texts_of(damaged + "\n" + after), testing::Contains(testing::EndsWith("up"))) << damaged;
    }
  }
}

}  // namespace
}  // namespace ibwhy::text
