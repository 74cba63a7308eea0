// A switch's temperature and fans. A managed switch runs its fans from its own processor, and its chip lists none.
#include "scan/steps/port_numbers.hpp"
#include "scan/steps/steps.hpp"
#include "scan/wire/register_layouts.hpp"

namespace ibwhy::scan {
namespace {

void read_each_fan(Survey& survey, PortRef whole) {
  std::vector<FanReading>& fans = survey.node(whole.node).cooling.fans;
  for (FanReading& fan : fans) {
    ask_register(survey, whole, RegisterRequest::fan_speed(fan.number), [&fan](const RegisterReply& reply) {
      if (reply.data != nullptr) fan.rpm = decode_fan_speed(reply.data);
    });
  }
  ask_register(survey, whole, RegisterRequest::fans_out_of_range(), [&fans](const RegisterReply& reply) {
    if (reply.data != nullptr) decode_slow_fans(reply.data, fans);
  });
}

void read_switch_cooling(Survey& survey, PortRef whole) {
  CoolingReading& cooling = survey.node(whole.node).cooling;
  ask_register(survey, whole, RegisterRequest::chip_temperature(), [=, &survey, &cooling](const RegisterReply& reply) {
    if (reply.data == nullptr || !decode_chip_temperature(reply.data, cooling))
      survey.skip(GapKind::TemperaturesUnread, whole);
  });
  ask_register(survey, whole, RegisterRequest::fans_present(), [=, &survey, &cooling](const RegisterReply& reply) {
    if (reply.data != nullptr) cooling.fans = decode_fans(reply.data);
    if (!cooling.fans.empty()) read_each_fan(survey, whole);
  });
}

}  // namespace

void read_cooling(Survey& survey, const std::set<std::uint32_t>& nodes) {
  survey.engine.begin_stage("Reading temperatures and fans", 0);
  for (const std::uint32_t node : nodes) {
    if (is_switch(survey.node(node)) && survey.notes[node].registers >= Registers::Offered)
      read_switch_cooling(survey, {node, Survey::kWholeNode});
  }
  survey.registers.work();
}

}  // namespace ibwhy::scan
