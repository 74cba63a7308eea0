// What is told of a fabric that is wired by rail, ten minutes after any other reading of it.
#pragma once

#include <gtest/gtest.h>

#include "support/rail_fabric.hpp"
#include "support/told.hpp"

namespace ibwhy::test {

class RailTest : public ::testing::Test {
 protected:
  Report report() const {
    Case evidence = more;
    evidence.now.views.push_back(fabric.scan());
    evidence.now.views.back().time->seconds += 600;
    return report_on(evidence, settings);
  }
  Told alarms() const { return alarms_in(report()); }
  Finding first() const { return report().findings.at(0); }

  RailFabric fabric;
  Case more;
  Settings settings;
};

}  // namespace ibwhy::test
