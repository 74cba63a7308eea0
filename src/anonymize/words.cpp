#include "anonymize/words.hpp"

#include <set>

#include "base/strings.hpp"

namespace ibwhy::anonymize {
namespace {

constexpr std::string_view kProductWords = R"(
adapter aggregation ath bnxt bond connectx core cx dpu efa en eno enp ens enx eth ex gid guid hca hfi ib ibp ibs
ibsim ibx igb infiniband infinihost infiniscale ipath irdma isr iw iwp lid localdomain localhost lx mcs mellanox mf
mlx mpt mqm msb msx mt mthca node none np nvidia qib qlogic quantum re roce rocep rocex rxe sas siw smi switch
switchib switchx sx sxx technologies tg topspin umad uverbs vf voltaire wlx)";

constexpr std::string_view kGapWords = R"(
about across adapter adapters adaptive after all allow among an and another answer answered any archives are as asks
assigned at back baseline be because been before behind below ber beside between beyond bios bit block blocks board
both bus but by cable cables cabling can cannot catalog check checked citing class closed clustershell code command
compared copy could counter counters counts current cut damaged data dead deadline deeper denied device devices did
directory disabled distinct dmesg do does dropped each earlier either elsewhere empty end ended ends entries err
errno error errors evidence exclude exist expect explain ext extended fabric failure failures far fec file files
finish first fitted folder folders followed for format forwarding from full give given got growth had has have
header here hides hold holds host hosts html hung ibdev iblinkinfo ibnetdiscover ibqueryerrors ibwhy if in input
interrupted interval into is it its job json judged kernel key kind known lane lanes larger lead left levels lids
like limit line lines link links list lists local log logs longer look loss lost lspci made management manager many
may message messages mib minute mlxlink mod more multicast name named names narrow need needs nested nests netdev
next no nodes nor not nothing number of on one ones only op opcode opened or other out output over own packet part
partition past pci pcie pdsh perfquery permission physical plain plan plus port ports power probe proc psid queries
query questions ran rate raw rdma reached read reading reads remaining report reports requests rest root route
routes routing run save saved say scan scanned seated second seen senders set several short should shown shows since
size slight snapshot snapshots so speed standard state states status still stopped subnet such sum summary supported
switches synd syndrome sys sysfs tables taking text than that the their them there these they this time timed times
to too tool topology traffic type unfinished unicast unknown unpack unpacks unproven until unused up upgrade use
valid value vendor version virtual vvv was way were what where whether which whole whose with without wrong yet)";

std::set<std::string_view> words_of(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

}  // namespace

bool is_product_word(std::string_view letters) {
  static const std::set<std::string_view> kWords = words_of(kProductWords);
  return kWords.contains(letters);
}

bool is_gap_word(std::string_view letters) {
  static const std::set<std::string_view> kWords = words_of(kGapWords);
  return kWords.contains(letters);
}

}  // namespace ibwhy::anonymize
