// Cabling plans as people and their tools write them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "formats/plans/formats.hpp"
#include "support/read_tool_output.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using Cables = std::vector<std::string>;

const std::string kPlanHeadings = "From,From Port,To,To Port\n";

// Of a plan that must give no gap.
Cables planned(const std::string& text) {
  const Read read = read_output(text);
  EXPECT_THAT(worded(read.gaps), IsEmpty()) << text;
  return read.views.empty() ? Cables() : cables_of(read.view());
}

std::vector<std::string> plan_gaps(const std::string& text) { return worded(read_output(text).gaps); }

// The port that each label gives, or 0, in a plan of one switch.
std::vector<int> ports_from(const std::vector<std::string>& labels) {
  std::string text = "From;Port;To;Port\n";
  for (std::size_t host = 0; host < labels.size(); ++host) text += fmt::format("cn{};1;leaf1;{}\n", host, labels[host]);
  const Read read = read_output(text);
  std::vector<int> ports(labels.size());
  for (const View& view : read.views) {
    for (const NodeReading& node : view.nodes) {
      const std::string& name = node.identity.description;
      if (name.starts_with("cn")) ports.at(std::stoul(name.substr(2))) = port_of(node, 1).peer->port;
    }
  }
  EXPECT_EQ(read.gaps.empty(), std::ranges::count(ports, 0) == 0) << text;
  return ports;
}

input::Sheet sheet_of(std::string name, const std::string& rows, bool is_hidden = false) {
  input::Sheet sheet{.name = std::move(name), .is_hidden = is_hidden};
  for (const std::string_view row : split(rows, '\n')) {
    const std::vector<std::string_view> cells = split(row, ',');
    sheet.rows.push_back({sheet.rows.size() + 1, {cells.begin(), cells.end()}});
  }
  return sheet;
}

Read read_sheets(std::vector<input::Sheet> sheets) {
  Read read;
  read.is_recognised = formats::read_plan_workbook({"plan.xlsx", std::move(sheets)}, read);
  return read;
}

TEST(Plans, AreTheSameInEveryUsualLayout) {
  for (const std::string text : {
           "Source,Source Port,Destination,Destination Port\ncn1,1,leaf1,3\nleaf1,8,spine1,5\n",
           "Hall B cabling;;;\n;;;\nFROM;FROM PORT;TO;TO PORT\ncn1;P1;leaf1;Port 3\n;;;\nleaf1;8.0;spine1;05\n",
           "Cable\tNode A\tPort A\tNode B\tPort B\nC1\tcn1\t1\tleaf1\t3\nC2\tleaf1\tIB1/8\tspine1\t1/3/1\n",
           "dst_port,dst,src_rack,src_port,src\n3,leaf1,R1,1,cn1\n5,spine1,R1,8,leaf1\n8,leaf1,R2,5,spine1\n",
           "Device,Port,Device,Port,Note\ncn1,1,leaf1,3,\"short, red\"\nleaf1,4,,,spare\nleaf1,8,spine1,5,\n",
           "From,To\ncn1:1,leaf1 port 3\nleaf1[8],spine1/P5\n",
           "End A;End B\n\"cn1 1\";leaf1-p3\nleaf1/U1/P8;spine1 (5)\n",
           ("# made by hand\nMT4119 cn1\n  P1 -4x-25G-> MSB7800 leaf1 P3\n\nMSB7800 leaf1 CFG: main=x\n"
            "  P8 -> MSB7800 spine1 U1/P5\n"),
       }) {
    const Read read = read_output(text);
    ASSERT_EQ(read.views.size(), 1U) << text;
    EXPECT_EQ(read.view().coverage, Coverage::Plan);
    EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/1 - leaf1/3", "leaf1/8 - spine1/5")) << text;
    EXPECT_THAT(read.gaps, IsEmpty()) << text;
  }
}

TEST(Plans, UfmNamesAdaptersAndDirectorChipsInThePortColumn) {
  const Read read = read_output(
      "#StartDevice,StartPort,EndDevice,EndPort,LinkType\nCN1,CN1 ibp3s0,LEAF1,Port 3, Data\n"
      "LEAF1,Port 21,CORE-A,Blade 04_Port 2/17,Data\n");
  EXPECT_THAT(cables_of(read.view()), ElementsAre("CN1/0 - LEAF1/3", "CORE-A/L04/U2/17 - LEAF1/21"));
  EXPECT_EQ(node_called(read.view(), "CN1").identity.device, "ibp3s0");
}

TEST(Plans, CagesAreCountedOnlyWhereALabelShowsIt) {
  const std::string start = "Host,Switch,Switch Port\ncn1,leaf1,1/2\n";
  EXPECT_THAT(cables_of(read_output(start + "cn2,leaf1,4/1\n").view()),
              ElementsAre("cn1/0 - leaf1/2", "cn2/0 - leaf1/7"));
  EXPECT_THAT(cables_of(read_output(start + "cn1,leaf1,1/9\n").view()),
              ElementsAre("cn1/0 - leaf1/2", "cn1/0 - leaf1/9"));
}

TEST(Plans, ARowThatMakesNoSenseIsNamedAndTheRestIsKept) {
  const Read read = read_output("From,Port,To,Port\ncn1,1,leaf1,3 or 4\ncn2,1,leaf1,4\n");
  EXPECT_THAT(worded(read.gaps), ElementsAre(HasSubstr("line 2 has \"3 or 4\"")));
  EXPECT_THAT(cables_of(read.view()), ElementsAre("cn2/1 - leaf1/4"));
}

TEST(Plans, OtherTablesAreNoPlans) {
  for (const std::string text : {"Host,Switch 1,Port 1,Switch 2,Port 2\ncn1,leaf1,3,leaf2,3\n",
                                 "src,srcport,dst,dstport\n10.0.0.1,50412,10.0.0.2,443\n", "From,To\nBergen,Oslo\n"}) {
    EXPECT_FALSE(read_output(text).is_recognised) << text;
  }
}

TEST(PlanTables, MayStandSideBySideAndBelowEachOther) {
  for (const std::string text : {
           "From,Port,To,Port,,From,Port,To,Port\ncn1,1,leaf1,3,,cn2,1,leaf2,4\ncn3,1,leaf1,5,,,,,\n",
           "From,Port,To,Port,From,Port,To,Port\ncn1,1,leaf1,3,cn2,1,leaf2,4\n,,,,cn3,1,leaf1,5\n",
           "Device,Port,Device,Port,Device,Port,Device,Port\ncn1,1,leaf1,3,cn2,1,leaf2,4\ncn3,1,leaf1,5\n",
           "From,Port,To,Port,Switch,Port,Host,Port\ncn1,1,leaf1,3,leaf2,4,cn2,1\ncn3,1,leaf1,5,,,,\n",
           "From,To,,From,To,,From,To\ncn1:1,leaf1:3,,cn2:1,leaf2:4,,cn3:1,leaf1:5\n",
           ("Leaf 1,,,,,,Leaf 2,,,,\nHost,Port,Switch,Port,Length,,Host,Port,Switch,Port,Length\n"
            "cn1,1,leaf1,3,2,,cn2,1,leaf2,4,2\ncn3,1,leaf1,5,3,,,,,,\n"),
           "From,Port,To,Port,,,,,\ncn1,1,leaf1,3,,From,Port,To,Port\ncn3,1,leaf1,5,,cn2,1,leaf2,4\n",
           "Switch,Rack,,Host,Port,Switch,Port\nleaf1,R1,,cn1,1,leaf1,3\nleaf2,R2,,cn2,1,leaf2,4\n,,,cn3,1,leaf1,5\n",
           ("From,Port,To,Port\ncn1,1,leaf1,3\n,,,\nRack 2,,Hall "
            "B,\nSwitch,Port,Host,Port\nleaf2,4,cn2,1\nleaf1,5,cn3,1\n"),
           ("From,Port,To,Port,\ncn1,1,leaf1,3,\nCable,Node 1,Port 1,Node 2,Port "
            "2\nC7,cn2,1,leaf2,4\nC8,cn3,1,leaf1,5\n"),
           "From,Port,To,Port\ncn1,1,leaf1,3\ncn2,1,leaf2,4\n\nFrom;Port;To;Port\ncn3;1;leaf1;5\n",
           ("From\tPort\tTo\tPort\t\tFrom\tPort\tTo\tPort\ncn1\t1\tleaf1\t3\t\tcn2\t1\tleaf2\t4\n\t\t\t\t\tcn3\t1\tleaf"
            "1"
            "\t5\n"),
       }) {
    EXPECT_THAT(planned(text), ElementsAre("cn1/1 - leaf1/3", "cn2/1 - leaf2/4", "cn3/1 - leaf1/5")) << text;
  }
}

TEST(PlanTables, MayHaveTwoRowsOfHeadings) {
  for (const std::string text : {
           "Source,,Destination,\nName,Port,Name,Port\ncn1,1,leaf1,3\n",
           "Source,Source,Destination,Destination\nDevice,Port,Device,Port\ncn1,1,leaf1,3\n",
           "Plan,,,,,,\nCable,A side,,,B side,,\n,Rack,Port,Device,Rack,Port,Device\nC1,R1,1,cn1,R2,3,leaf1\n",
           "Host,,Switch,,Notes\nName,Port,Name,Port,\ncn1,1,leaf1,3,\n",
           "Device,,Port,\nA,B,A,B\ncn1,leaf1,1,3\n",
           "Compute side,,Fabric side,\nName,Port,Name,Port\ncn1,1,leaf1,3\n",
           "From,,To,\n,Port,,Port\ncn1,1,leaf1,3\n",
           "From,,To,,,From,,To,\nName,Port,Name,Port,,Name,Port,Name,Port\n,,,,,cn1,1,leaf1,3\n",
           "\"Source\nDevice\",\"Source\nPort\",\"Target\nDevice\",\"Target\nPort (1-40)\"\ncn1,1,leaf1,3\n",
       }) {
    EXPECT_THAT(planned(text), ElementsAre("cn1/1 - leaf1/3")) << text;
  }
}

TEST(PlanTables, DataThatReadsLikeHeadingsIsData) {
  EXPECT_THAT(
      planned("From,Port,To,Port,Tier,Tier\nleaf1,Port 1,spine2,Port 2,leaf,spine\nleaf2,Port 1,spine2,Port 1,A,B\n"),
      ElementsAre("leaf1/1 - spine2/2", "leaf2/1 - spine2/1"));
}

TEST(PlanRows, ADittoMarkRepeatsTheCellAbove) {
  for (const std::string mark :
       {"\"", R"("""")", "''", "〃", "“", "„", "-\"-", "-//-", "Ditto", "do.", "same as above", "^", "↑"}) {
    EXPECT_THAT(planned(kPlanHeadings + fmt::format("cn1,1,leaf1,3\ncn2,{0},{0},4\n{0},2,{0},5\n", mark)),
                ElementsAre("cn1/1 - leaf1/3", "cn2/1 - leaf1/4", "cn2/2 - leaf1/5"))
        << mark;
  }
  EXPECT_THAT(plan_gaps(kPlanHeadings + "cn1,1,\",3\ncn2,1,leaf1,4\n"),
              ElementsAre(AllOf(HasSubstr("input:2"), HasSubstr("ditto"))));
}

TEST(PlanRows, ABlankNameBesideAPortRepeatsTheOneAbove) {
  const Cables cables{"cn1/1 - leaf1/3", "cn1/2 - leaf1/4", "cn2/1 - leaf1/6"};
  EXPECT_EQ(planned(kPlanHeadings + "leaf1,3,cn1,1\n,4,,2\n,5,,\n,6,cn2,1\n,7,spare,\n,8,,-\n"), cables);
  EXPECT_EQ(planned(kPlanHeadings + "leaf1,,,\n,3,cn1,1\n,4,,2\n,6,cn2,1\n"), cables);
  EXPECT_EQ(planned("From\tPort\tTo\tPort\nleaf1\t3\tcn1\t1\n\t4\t\t2\n\t5\t\t\n\t6\tcn2\t1\n"), cables);
}

TEST(PlanRows, AnUnusedPortInheritsNoPeer) {
  EXPECT_THAT(planned("Switch,Switch Port,Host\nleaf1,3,cn1\nleaf1,4,\n"), ElementsAre("cn1/0 - leaf1/3"));
  for (const std::string rows : {"leaf1,3,cn1,1\nleaf1,4,,1\n", "leaf1,3,cn1,1\nleaf1,4,spare,\nleaf1,5,,2\n",
                                 "leaf1,3,cn1,1\nRack 2,,,\n,4,cn2,1\n"}) {
    const Read read = read_output(kPlanHeadings + rows);
    EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/1 - leaf1/3")) << rows;
    EXPECT_THAT(worded(read.gaps), ElementsAre(HasSubstr("a blank cell"))) << rows;
  }
}

TEST(PlanRows, ABlankAmongNamesThatAreWrittenOutIsAGap) {
  std::string text = kPlanHeadings;
  for (int port = 1; port <= 9; ++port) text += fmt::format("cn{0},1,leaf1,{0}\n", port);
  EXPECT_THAT(plan_gaps(text + "cn10,1,,10\n"), ElementsAre(HasSubstr("input:11")));
  EXPECT_THAT(plan_gaps("Host,Switch,Switch Port\ncn1,leaf1,7\n,leaf2,7\n"), ElementsAre(HasSubstr("input:3")));
}

TEST(PlanRows, WhatIsNotUnderstoodIsAGap) {
  const std::string start = kPlanHeadings + "cn1,1,leaf1,7\n";
  for (const auto& [rows, reason] : std::vector<std::pair<std::string, std::string>>{
           {"cn2,1,leaf1,see note\n", "line 3 has \"see note\""},
           {"cn2,1,leaf1,#REF!\n", "line 3 has \"#REF!\""},
           {"cn2,,leaf1,\n", "line 3"},
           {"#REF!,1,leaf1,8\n", "name in \"#REF!\""},
           {"cn2,1,???,8\n", "name in \"???\""},
           {"\"cn2,cn3\",1,leaf1,8\n", "name in \"cn2,cn3\""},
           {"cn2,1,pp1,Front 3\n", "patch panel (pp1)"},
           {"cn2 port 1 -> leaf1 port 8,,,\n", "input:3: what may be cables in 1 row"},
           {"cn2;1;leaf1;8\n", "input:3: what may be cables"},
           {"cn2,1,leaf1,8,,cn3,1,leaf2,9\n", "input:3: what may be cables"},
           {"Nach,Anschluss,Von,Anschluss\nsw1,8,oss1,1\n", "input:4: what may be cables"},
           {"cn2,1\n", "input:3"},
           {"leaf1,8,leaf1,8\n", "name in \"leaf1\""},
           {"cn2,1,leaf1,8,,oss1,1,store2,9\n", "input:3: what may be cables"},
           {"C7,cn2,1,leaf1,8\n", "name in \"1\""},
       }) {
    EXPECT_THAT(plan_gaps(start + rows), ElementsAre(HasSubstr(reason))) << rows;
  }
  EXPECT_THAT(plan_gaps("cn2,1,leaf1,8\n" + start), ElementsAre(HasSubstr("input:1: what may be cables")));
  EXPECT_THAT(plan_gaps("From,Port,To,Port,To,Port\ncn1,1,leaf1,7,leaf2,7\n"), ElementsAre(HasSubstr("leaf2")));
}

TEST(PlanRows, NotesTotalsAndLegendsAreNoGaps) {
  EXPECT_THAT(
      planned(
          "From,Port,To,Port,Label A,Label B,Note\ncn1,1,leaf1,7,cn1:1,leaf1:7,\"was cn2,\nin leaf2\nport 5\"\n"
          "# cn3,1,leaf1,8\nMove cn4 to leaf2 on 3 May,,,\nTotal,1,,\nColour,Meaning,Length,Count\nred,uplink,3,40\n"),
      ElementsAre("cn1/1 - leaf1/7"));
}

TEST(PlanRows, AQuoteThatIsNeverClosedSwallowsNoRow) {
  EXPECT_THAT(
      planned("No,From,Port,To,Port,Note\n#1,cn1,1,leaf1,7,\"short\n#2,cn2,1,leaf1,8,\n#3,cn3,1,leaf1,9,\"long\n"),
      ElementsAre("cn1/1 - leaf1/7", "cn2/1 - leaf1/8", "cn3/1 - leaf1/9"));
}

TEST(PlanDates, AreReadInEveryUsualSpelling) {
  for (const std::string date : {"Jan-09",
                                 "9-Jan",
                                 "09-Jan",
                                 "01-Sep",
                                 "1-sept.",
                                 "09. Jan",
                                 "01. Sep",
                                 "09-janv",
                                 "9-ene",
                                 "Jan 9",
                                 "9-Jan-25",
                                 "January 9, 2025",
                                 "1/9/2025",
                                 "01/09/25",
                                 "09.01.2025",
                                 "2025-01-09",
                                 "2025-09-01 00:00:00",
                                 "2025-01-09T00:00:00",
                                 "1/9/2025 0:00",
                                 "1月9日",
                                 "45666",
                                 "'1/9"}) {
    EXPECT_THAT(ports_from({date, "1/40"}), ElementsAre(9, 40)) << date;
  }
  EXPECT_THAT(ports_from({"1-Jan", "2-Jan", "9-Jan", "Jan-33"}), ElementsAre(1, 2, 9, 33));
  EXPECT_THAT(ports_from({"2025-01-01", "2025-09-01", "2013-01-01", "1933-01-01"}), ElementsAre(0, 9, 13, 33));
  EXPECT_THAT(ports_from({"2025-01-01", "2025-09-01", "1/33"}), ElementsAre(1, 9, 33));
  EXPECT_THAT(ports_from({"2007-01-01", "2009-01-01", "2020-01-01"}), ElementsAre(7, 9, 20));
  EXPECT_THAT(ports_from({"1/4/2001", "01.04.2002", "2001-01-05"}), ElementsAre(7, 8, 9));
}

TEST(PlanDates, TheOtherLabelsTellChipsFromCages) {
  EXPECT_THAT(ports_from({"3-Jan", "4-Jan", "5-Jan", "6-Jan"}), ElementsAre(3, 4, 5, 6));
  EXPECT_THAT(ports_from({"3-Jan", "32/2"}), ElementsAre(5, 64));
  // 1/2, 2/1, 3/1, 3/2 and 4/2, where months come first and where days do.
  EXPECT_THAT(ports_from({"2-Jan", "1-Feb", "1-Mar", "2-Mar", "2-Apr"}), ElementsAre(2, 3, 5, 6, 8));
  EXPECT_THAT(ports_from({"01-Feb", "02-Jan", "03-Jan", "03-Feb", "04-Feb"}), ElementsAre(2, 3, 5, 6, 8));
}

TEST(PlanDates, OneThatNothingDecidesIsAGapThatNamesTheCause) {
  EXPECT_THAT(ports_from({"9-Jan", "4"}), ElementsAre(0, 4));
  EXPECT_THAT(ports_from({"Jan-09", "4"}), ElementsAre(9, 4));
  EXPECT_THAT(ports_from({"2-Jan", "20/2"}), ElementsAre(0, 40));
  EXPECT_THAT(ports_from({"2025-06-17", "1/40"}), ElementsAre(0, 40));
  EXPECT_THAT(plan_gaps(kPlanHeadings + "cn1,1,leaf1,9-Jan\n"),
              ElementsAre(AllOf(HasSubstr("input:2"), HasSubstr("a date (9-Jan)"))));
}

// Whichever ports are in use, a date gives its own or none.
TEST(PlanDates, NeverGiveAnotherPort) {
  std::minstd_rand random(1);
  for (int round = 0; round < 100; ++round) {
    const bool is_day_first = round % 2 == 0;
    std::vector<std::string> labels;
    std::vector<testing::Matcher<int>> ports;
    for (int port = 1; port <= 40; ++port) {
      if (random() % 8 != 0) continue;
      const bool is_year = port > (is_day_first ? 12 : 31);
      const int year = port + (port < 30 ? 2000 : 1900);
      labels.push_back(is_year ? fmt::format("{}-01-01", year)
                               : fmt::format("2025-{:02}-{:02}", is_day_first ? port : 1, is_day_first ? 1 : port));
      ports.push_back(testing::AnyOf(port, 0));
    }
    // 1/25, typed in 2025 where days come first, is the same date as 1/1.
    if (is_day_first && std::ranges::count(labels, "2025-01-01") > 0) continue;
    EXPECT_THAT(ports_from(labels), ElementsAreArray(ports)) << testing::PrintToString(labels);
  }
}

TEST(PlanNumbers, ADecimalIsAPortUnlessItMayHaveLostAZero) {
  EXPECT_THAT(ports_from({"1.0", "7.00", "8,0", "20"}), ElementsAre(1, 7, 8, 20));
  EXPECT_THAT(ports_from({"1.1", "1.9", "1.10"}), ElementsAre(1, 9, 10));
  EXPECT_THAT(ports_from({"1.1", "1.9", "1.11"}), ElementsAre(0, 9, 11));
  EXPECT_THAT(ports_from({"1.1", "1.2", "4.1", "sw5p2"}), ElementsAre(1, 2, 7, 10));
  EXPECT_THAT(plan_gaps(kPlanHeadings + "cn1,1,leaf1,1.1\n"), ElementsAre(HasSubstr("dropped a zero")));
}

TEST(PlanExports, OfNetBoxAndNautobotAreRead) {
  for (const std::string text : {
           ("ID,Label,Termination A,Termination B,Status,Type,Device A,Device B,Rack A,Rack B,Comments,Created\n"
            "7,,1 (left),IB1/3,Connected,Active Optical Cabling (AOC),cn1,leaf1,R1,R2,\"two\nlines\",2025-01-09 "
            "10:00\n"),
           "ID,Label,Side A,Termination A,Side B,Termination B,Status,Type\n7,,cn1,1,leaf1,3,Connected,\n",
           ("side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name\ncn1,dcim.interface,1,leaf1,"
            "dcim.interface,3\n"),
           "id,termination_a_device,termination_a_name,termination_b_device,termination_b_name\n7,cn1,1,leaf1,3\n",
           "Termination A,Termination B\ncn1:1,leaf1:3\n",
       }) {
    EXPECT_THAT(planned(text), ElementsAre("cn1/1 - leaf1/3")) << text;
  }
}

TEST(PlanExports, CablesOfOtherKindsAndPlannedOnesAreCountedAndLeftOut) {
  const std::string headings = "ID,Device A,Termination A,Device B,Termination B,Status,Type\n";
  const std::string later = "6,cn2,ib0,leaf1,4,Planned,\n";
  const Read read = read_output(
      headings +
      "1,cn1,PSU1,pdu1,7,Connected,\n2,leaf1,Console,ts1,Port 3,Connected,\n3,cn1,A,pdu2,7,Connected,Power\n"
      "4,cn1,1,sw1,7,Connected,CAT6a\n5,cn1,ens1f0,sw1,Ethernet1/8,Connected,\n7,cn1,ib0,leaf1,3,Connected,\n" +
      later);
  EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/0 - leaf1/3"));
  EXPECT_THAT(read.gaps, IsEmpty());
  EXPECT_THAT(worded(read.not_checked),
              ElementsAre(HasSubstr("1 cable that input marks as planned"), HasSubstr("5 cables in input for power")));
  EXPECT_THAT(plan_gaps(headings + "1,cn1,PSU1,pdu1,7,Connected,\n"), ElementsAre(HasSubstr("only cables for power")));
  EXPECT_THAT(planned(headings + later), ElementsAre("cn2/0 - leaf1/4"));
}

TEST(PlanExports, OneWithoutDevicesSaysWhichColumnsToAdd) {
  for (const std::string text : {"ID,Label,Termination A,Termination B,Status,Type\n7,,ib0,1/3,Connected,\n",
                                 "termination_a_type,termination_a_id,termination_b_type,termination_b_id,type\n"
                                 "dcim.interface,8,dcim.interface,9,AOC\n"}) {
    const Read read = read_output(text);
    EXPECT_THAT(read.views, IsEmpty());
    EXPECT_THAT(worded(read.gaps), ElementsAre(HasSubstr("Device A and Device B"))) << text;
  }
}

TEST(PlanSheets, EachIsASourceAndACableThatTwoListCountsOnce) {
  const Read read =
      read_sheets({sheet_of("leaf1", kPlanHeadings + "leaf1,1/40,spine1,2025-01-05\nleaf1,7,cn1\xc2\xa0,1"),
                   sheet_of("spine1", kPlanHeadings + "spine1,5,leaf1,40\nspine1,2025-01-06,leaf2,9")});
  ASSERT_EQ(read.views.size(), 2U);
  EXPECT_THAT(cables_of(read.views[0]), ElementsAre("cn1/1 - leaf1/7", "leaf1/40 - spine1/5"));
  EXPECT_THAT(cables_of(read.views[1]), ElementsAre("leaf2/9 - spine1/6"));
  EXPECT_EQ(read.views[1].source, "plan.xlsx/sheet spine1");
  EXPECT_EQ(node_called(read.views[1], "leaf2").line, 3U);
  EXPECT_THAT(read.gaps, IsEmpty());
}

TEST(PlanSheets, OneOfNotesIsNamedAndOneWithUnknownHeadingsIsAGap) {
  const input::Sheet plan = sheet_of("Hosts", kPlanHeadings + "cn1,1,leaf1,7");
  const input::Sheet notes = sheet_of("Notes", "From,To\nAnna,Facilities\nMoved cn1 to leaf1 port 7");
  const Read read = read_sheets({notes, plan, sheet_of("Racks", "42,leaf1,leaf2\n41,cn1,cn3\n40,cn2,cn4")});
  EXPECT_THAT(read.gaps, IsEmpty());
  EXPECT_THAT(worded(read.not_checked), ElementsAre(HasSubstr("Notes and Racks of plan.xlsx")));
  EXPECT_THAT(worded(read_sheets({plan, sheet_of("Halle 2", "Von,Port,Nach,Port\ncn9,1,leaf2,7")}).gaps),
              ElementsAre(HasSubstr("plan.xlsx/sheet Halle 2:2: what may be cables")));
  EXPECT_FALSE(read_sheets({notes}).is_recognised);
}

TEST(PlanSheets, AHiddenOneCountsUnlessAVisibleOneDiffers) {
  const input::Sheet visible = sheet_of("New", kPlanHeadings + "cn1,1,leaf1,7");
  const Read more = read_sheets({visible, sheet_of("More", kPlanHeadings + "cn2,1,leaf1,8", true)});
  EXPECT_EQ(more.views.at(1).source, "plan.xlsx/hidden sheet More");
  const Read old = read_sheets({sheet_of("Old", kPlanHeadings + "cn1,1,leaf1,9\ncn2,1,leaf1,8", true), visible});
  EXPECT_THAT(cables_of(old.view()), ElementsAre("cn1/1 - leaf1/7"));
  EXPECT_THAT(worded(old.not_checked), ElementsAre(HasSubstr("hidden sheet Old, which seems outdated")));
}

TEST(PlanColumns, AreFoundUnderOrdinaryHeadings) {
  for (const std::string text : {
           "Host,HCA,Switch,QSFP Port\ncn1,mlx5_2,leaf1,5\n",
           "Host,HCA,Switch,Physical Port\ncn1,mlx5_2,leaf1,5\n",
           "Host,HCA,Switch,Switch Port Label\ncn1,mlx5_2,leaf1,5\n",
           "Host,HCA,Switch,Cage/Port\ncn1,mlx5_2,leaf1,3/1\n",
           "Host,HCA,Switch,Cage,Port\ncn1,mlx5_2,leaf1,3,1\n",
           "Host,HCA,Switch,Cage,Port\ncn1,mlx5_2,leaf1,3,5\n",
           "Host,HCA,Port,Switch\ncn1,mlx5_2,5,leaf1\n",
           "Port,Switch,Port,Host\n5,leaf1,mlx5_2,cn1\n",
           "Host,Device,Switch,Port\ncn1,mlx5_2,leaf1,5\n",
           "Host,RDMA Device,Switch,Port\ncn1,mlx5_2,leaf1,5\n",
           "From,To,To Port,Verbs\ncn1,leaf1,5,mlx5_2\n",
           "Compute Node,HCA Port,Leaf Switch,Leaf Port\ncn1,mlx5_2,leaf1,5\n",
           "Host,GPU Node,HCA,Switch,Port\ncn1,yes,mlx5_2,leaf1,5\n",
           "Source Equipment,Source Port,Destination Equipment,Destination Port\ncn1,mlx5_2,leaf1,5\n",
           "Source,Source Port ID,Source Port,Target,Target Port ID,Target Port\ncn1,100,mlx5_2,leaf1,170,5\n",
           "Source,Source Port ID,Target,Target Port ID\ncn1,mlx5_2,leaf1,5\n",
           "From,Port,To,Port\ncn1,mlx5_2,leaf1,QSFP5\n",
           "From,To\ncn1:mlx5_2,leaf1_P5\n",
       }) {
    ASSERT_THAT(planned(text), ElementsAre("cn1/0 - leaf1/5")) << text;
    EXPECT_EQ(node_called(read_output(text).view(), "cn1").identity.device, "mlx5_2") << text;
  }
}

TEST(PlanColumns, AHostKeepsWhatIsItsOwn) {
  EXPECT_THAT(planned("Host,HCA,Port,Switch\ncn1,mlx4_0,2,leaf1\n"), ElementsAre("cn1/2 - leaf1/0"));
  EXPECT_THAT(planned("Host,Cage,Port,Switch,Port\ncn1,3,1,leaf1,5\n"), ElementsAre("cn1/1 - leaf1/5"));
  EXPECT_THAT(planned(kPlanHeadings + "cn1,QSFP1,leaf1,5\n"), ElementsAre("cn1/0 - leaf1/5"));
  EXPECT_THAT(planned("From,To\ngpu_p100,leaf1:5\n"), ElementsAre("gpu_p100/0 - leaf1/5"));
}

TEST(PlanBlocks, TakeTheirSwitchFromTheTitle) {
  for (const std::string text : {
           "leaf1\nPort,Host,HCA\n5,cn1,mlx5_0\n6,,\n\nleaf2\nPort,Host,HCA\n5,cn2,mlx5_0\n",
           "Switch: leaf1 (QM8700),,\nPort,Peer,Peer Port\n5,cn1,mlx5_0\nleaf2,,\n5,cn2,mlx5_0\n",
           "Switch,leaf1,\nHost,HCA,Switch Port\ncn1,mlx5_0,5\nSwitch,leaf2,\nHost,HCA,Switch Port\ncn2,mlx5_0,5\n",
           "leaf1,,,leaf2,\nPort,Host,,Port,Host\n5,cn1,,5,cn2\n",
       }) {
    EXPECT_THAT(planned(text), ElementsAre("cn1/0 - leaf1/5", "cn2/0 - leaf2/5")) << text;
  }
  EXPECT_THAT(cables_of(read_sheets({sheet_of("leaf1", "Local Port,Remote Device,Remote Port\n5,cn1,1")}).view()),
              ElementsAre("cn1/1 - leaf1/5"));
}

TEST(PlanBlocks, WithNoTitleAreAGap) {
  const std::string block = "Port,Host,HCA\n6,cn2,mlx5_0\n";
  for (const std::string& rest : {block, "Rack 2\n" + block, std::string("the rest of row 2\n6,cn2,mlx5_0\n")}) {
    const Read read = read_output("leaf1\nPort,Host,HCA\n5,cn1,mlx5_0\n" + rest);
    EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/0 - leaf1/5")) << rest;
    EXPECT_THAT(worded(read.gaps), ElementsAre(HasSubstr("no title"))) << rest;
  }
  EXPECT_THAT(worded(read_sheets({sheet_of("Sheet1", block)}).gaps), ElementsAre(HasSubstr("no title")));
  EXPECT_FALSE(read_output("Port,Host\n22,web1\n").is_recognised);
  EXPECT_FALSE(read_sheets({sheet_of("web1", "Host,Port\ndb1,22")}).is_recognised);
}

TEST(PlanRows, AHashIsALabelOnlyWhereAllLabelsHaveOne) {
  const std::string headings = "Label," + kPlanHeadings;
  EXPECT_THAT(planned(headings + "#IB-1,cn1,1,leaf1,7\n# IB-2,cn2,1,leaf1,8\n"), ElementsAre("cn1/1 - leaf1/7"));
  EXPECT_THAT(planned(kPlanHeadings + "cn1,1,leaf1,7\n#cn2,1,leaf1,8\n"), ElementsAre("cn1/1 - leaf1/7"));
  EXPECT_THAT(plan_gaps(headings + "IB-1,cn1,1,leaf1,7\n#IB-2,cn2,1,leaf1,8\n"), ElementsAre(HasSubstr("#IB-2")));
}

TEST(PlanRows, APlaceholderBesideAPortIsAGap) {
  const std::string start = kPlanHeadings + "cn1,1,leaf1,7\n";
  EXPECT_THAT(plan_gaps(start + "cn2,mlx5_2,-,5\n"), ElementsAre(HasSubstr("name in \"-\"")));
  EXPECT_THAT(plan_gaps(start + "TBD,mlx5_2,leaf1,5\n"), ElementsAre(HasSubstr("name in \"TBD\"")));
  EXPECT_THAT(planned(start + "-,1,leaf1,5\nTBD,,leaf1,6\ncn2,2,-,-\n"), ElementsAre("cn1/1 - leaf1/7"));
}

TEST(PlanRows, AWordThatStandsForSeveralSwitchesIsNoName) {
  const auto with = [](const char* word) {
    return kPlanHeadings + fmt::format("cn1,1,leaf1,3\ncn2,1,{0},4\ncn3,1,leaf2,3\ncn4,1,{0},4\n", word);
  };
  for (const char* word : {"v", "same as prev", "..."}) EXPECT_EQ(planned(with(word)).at(3), "cn4/1 - leaf2/4");
  EXPECT_THAT(plan_gaps(with("likewise")), ElementsAre(HasSubstr("name in \"likewise\"")));
  EXPECT_EQ(planned(kPlanHeadings + "ufm,1,core,3\nufm,1,core,4\n").size(), 2U);
}

TEST(PlanRows, AGridBelowATableIsAGapAndANoteIsNothing) {
  const std::string start = kPlanHeadings + "cn1,1,leaf1,7\n";
  for (const std::string grid :
       {"Host,leaf1,leaf2,leaf3\ncn2,2,2,2\n", "Port,leaf1,leaf2,leaf3\n2,cn2,cn2,cn2\n", "Rail,,,\ncn2,2,3,4\n"}) {
    const Read read = read_output(start + grid);
    EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/1 - leaf1/7")) << grid;
    EXPECT_EQ(read.gaps.size(), 1U) << grid;
  }
  EXPECT_EQ(planned(start + "Rack B,see,drawing,rev\ncn2,1,leaf1,8\nleaf1,9,spine1,1\n").size(), 3U);
  EXPECT_THAT(plan_gaps(start + "Host,Rack,Uplink,Height\ncn2,1,leaf1,8\n"), ElementsAre(HasSubstr("may be cables")));
}

TEST(PlanRows, IfNoneIsReadableTheCauseIsNamed) {
  EXPECT_THAT(worded(read_sheets({sheet_of("A", kPlanHeadings + "cn1,1,leaf1,=")}).gaps),
              ElementsAre(HasSubstr("a formula has no saved value")));
  EXPECT_THAT(plan_gaps(kPlanHeadings + "cn1,1,leaf1,3 or 4\n"), ElementsAre(HasSubstr("3 or 4")));
  EXPECT_TRUE(read_output(kPlanHeadings + "cn1,1,leaf1,3 or 4\n").is_recognised);
  EXPECT_FALSE(read_output("src,srcport,dst,dstport\nweb1,50412,db1,443\n").is_recognised);
}

TEST(PlanRows, OneWithNoPortAtAllIsAGap) {
  EXPECT_THAT(plan_gaps("From,To\ncn1:1,leaf1:7\nleaf1-33,spine1-1\n"), ElementsAre(HasSubstr("line 3")));
}

TEST(PlanRows, EthernetIsKnownByItsCableOrFabric) {
  EXPECT_THAT(planned("From,Port,To,Port,Cable Type,Fabric\ncn1,1,leaf1,7,Copper DAC,IB\ncn1,1,sw1,7,Copper Cat6,\n"
                      "cn2,1,sw1,8,,Ethernet\n"),
              ElementsAre("cn1/1 - leaf1/7"));
}

TEST(PlanSheets, VisibleOnesThatDifferAreAGap) {
  const input::Sheet plan = sheet_of("New", kPlanHeadings + "cn1,1,leaf1,7\ncn2,1,leaf1,8");
  const Read read = read_sheets({sheet_of("Old", kPlanHeadings + "cn3,1,leaf1,8"), plan});
  EXPECT_THAT(cables_of(read.view()), ElementsAre("cn1/1 - leaf1/7"));
  EXPECT_THAT(worded(read.gaps), ElementsAre(HasSubstr("sheet New has another cable in the same port (leaf1 port 8)"),
                                             HasSubstr("sheet Old has another cable")));
  EXPECT_THAT(read_sheets({plan, sheet_of("More", kPlanHeadings + "cn1,1,leaf2,7\nCN-02,mlx5_0,leaf1,8")}).gaps,
              IsEmpty());
}

}  // namespace
}  // namespace ibwhy::test
