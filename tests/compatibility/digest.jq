# What a later release must still get from an old file. Wording may change, so it is left out.
def part: .ends[]? // . | with_entries(select(.key | IN("guid", "port", "name", "host", "device", "pci", "rack")));

{verdict, fabric, gaps: (.gaps | length)},
(.findings[] | {id, severity, confidence, keys, parts: [.suspects[] | part]}),
(.observations[] | del(.source, .excerpt))
