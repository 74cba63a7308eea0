# Reads the lines of each case's files `case`, `errors` and `report`, and prints what is wrong.

def link_end: "\(.name // .guid // .path // "LID \(.lid)")\(if .port then "/\(.port)" else "" end)";

def part:
  if .type == "link" then "link " + (.ends | map(link_end) | sort | join(" - "))
  elif .type == "switch" then "switch \(.name // .guid)"
  else [.type, .host // .guid, .device, .pci] | map(values) | join(" ")
  end;

def summary: "\(.severity), \(.suspects | map(part) | join("; ") | if . == "" then "no part" else . end)";

def values_of($key): [.case[] | select(startswith("\($key): "))[($key | length) + 2:]];

def read_cases:
  reduce inputs as $line ({}; (input_filename | split("/")) as $path | .[$path[-2]][$path[-1]] += [$line])
  | map(. + {kind: values_of("kind")[0], id: values_of("id")[0]}
        | .report = (try (.report | join("\n") | fromjson) catch null));

def expect($what; $wanted; $got):
  select($wanted != $got) | "\($what): wanted \($wanted | tojson), got \($got | tojson)";

def problems:
  .id as $id
  | (.report.findings | map(select(.id == $id))) as $own
  | (.report.findings | map(select(.id != $id and .severity != "info") | "\(.id), \(summary)")) as $others
  | if .kind == "fault" then
      (select(values_of("gives") == []) | "a fault needs a line `gives:`"),
      expect($id; values_of("gives"); $own | map(summary)),
      expect("other alarms"; values_of("also"); $others),
      (values_of("confidence")[] as $wanted | expect("confidence"; [$wanted]; $own | map(.confidence) | unique)),
      expect("gaps"; []; .report.gaps)
    elif .kind == "look-alike" then
      expect($id; []; $own | map(summary)),
      expect("verdict"; ["healthy"]; [.report.verdict] + $others + .report.gaps)
    else "the kind must be `fault` or `look-alike`"
    end;

def failure:
  [.errors[]?, if .report then problems else "no report" end] as $problems
  | select($problems != [])
  | "\(values_of("where")[0]): \(values_of("title")[0])", "    \($problems[])";

def untested($known):
  . as $cases
  | ("fault", "look-alike") as $kind
  | ($known - ($cases | map(select(.kind == $kind).id)))[]
  | "\(.) has no \($kind) in tests/findings/cases";

($ids | split("\n")) as $known
| read_cases
| (.[] | failure),
  untested($known),
  (select($known != []) | (map(.id) - $known | unique)[] | "there is no finding \(.)")
