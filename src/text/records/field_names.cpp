#include "text/records/field_names.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::text {
namespace {

struct FieldNames {
  FieldMeaning meaning;
  std::string_view names;  // in lower case and without punctuation, so "hostname" is also "host.name" and "_HOSTNAME"
};

constexpr std::array<FieldNames, 19> kFieldNames{{
    {{FieldRole::Message, 7}, "raw"},
    {{FieldRole::Message, 6},
     "message msg shortmessage textpayload syslogmessage logmessage logline logentry messagetext linestext"},
    {{FieldRole::Message, 5}, "log fullmessage rawmsg rawmessage eventoriginal syslograw"},
    {{FieldRole::Message, 3}, "line body text content event entry payload stdout stderr output lines logs messages"},

    // In Kubernetes, "host" and "hostname" are often the pod's, or those of the collector's pod.
    {{FieldRole::Host, 9}, "kuberneteshost k8shost nodename k8snodename kubernetesnodename podnodename kubenode"},
    {{FieldRole::Host, 8}, "sysloghostname sysloghost logsource"},
    {{FieldRole::Host, 7}, "hostname hosthostname"},
    {{FieldRole::Host, 6}, "host computer computername machine machinename"},
    {{FieldRole::Host, 5}, "node fromhost sourcehost hostfrom"},
    {{FieldRole::Host, 3}, "instance instancename comresourcename source server fromhostip sourceip hostip"},
    {{FieldRole::Host, 1}, "agenthostname agentname beathostname observerhostname collectorhost collectorhostname"},

    {{FieldRole::Time, 8}, "realtimetimestamp tsns timestampns timeunixnano timereported eventtime"},
    {{FieldRole::Time, 6}, "timestamp time ts datetime isodate asctime timegenerated timestamputc timeutc"},
    {{FieldRole::Time, 3}, "date t created createdat sourcerealtimetimestamp observedtimeunixnano receivedat"},

    {{FieldRole::Program, 6}, "syslogidentifier programname program syslogtag appname ident processname"},
    {{FieldRole::Pod, 6}, "pod podname k8spodname kubernetespodname"},
    {{FieldRole::Pod, 3}, "containername containerid"},
    {{FieldRole::File, 6}, "filename filepath logfilepath logfile logstream logstreamname pathtext"},
    // They may quote a message that nothing printed.
    {{FieldRole::Command, 0},
     "cmd cmdline command commandline sudocommand args argv runargv proctitle processtitle query expr search pattern"},
}};

// Their hosts are other machines than the one that wrote the record.
constexpr std::array<std::string_view, 11> kOtherParties{"peer", "remote", "destination", "dest",    "target", "client",
                                                         "url",  "http",   "request",     "headers", "related"};

const std::unordered_map<std::string_view, FieldMeaning>& meanings() {
  static const auto kMeanings = [] {
    std::unordered_map<std::string_view, FieldMeaning> table;
    for (const auto& [meaning, names] : kFieldNames) {
      for (const std::string_view name : split_words(names)) table.emplace(name, meaning);
    }
    return table;
  }();
  return kMeanings;
}

// The last few names of a path, run together.
class PathEnd {
 public:
  static constexpr std::size_t kMostNames = 3;

  explicit PathEnd(std::string_view path) {
    // Elasticsearch's and OpenTelemetry's ways of giving a value's type.
    for (const std::string_view type : {".keyword", ".raw", ".stringValue"}) {
      if (path.size() > type.size() && path.ends_with(type)) path.remove_suffix(type.size());
    }
    for (std::size_t start = letters_.size(); count_ < kMostNames && start > 0; path.remove_suffix(1)) {
      if (path.empty() || path.back() == '.') starts_[count_++] = start;
      if (path.empty()) break;
      const char letter = path.back();
      if (is_alphanumeric(letter))
        letters_[--start] = is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
  }

  std::size_t count() const { return count_; }
  std::string_view last(std::size_t names) const {
    return std::string_view(letters_.data(), letters_.size()).substr(starts_[names - 1]);
  }
  std::string_view parent_of_last(std::size_t names) const {
    return names < count_ ? last(names + 1).substr(0, starts_[names - 1] - starts_[names]) : "";
  }

 private:
  std::array<char, 64> letters_{};
  std::array<std::size_t, kMostNames> starts_{};
  std::size_t count_ = 0;
};

}  // namespace

FieldMeaning meaning_of_field(std::string_view path) {
  const PathEnd end(path);
  for (std::size_t names = end.count(); names > 0; --names) {
    const auto known = meanings().find(end.last(names));
    if (known == meanings().end()) continue;
    const bool is_of_other_party =
        known->second.role == FieldRole::Host && std::ranges::count(kOtherParties, end.parent_of_last(names)) > 0;
    return is_of_other_party ? FieldMeaning{} : known->second;
  }
  return {};
}

}  // namespace ibwhy::text
