// The formats of tools that look at the fabric.
#pragma once

#include "formats/format.hpp"

namespace ibwhy::formats {

Format ibnetdiscover_format();
Format ibnetdiscover_ports_format();
Format ibnodes_format();
Format iblinkinfo_format();
Format ibqueryerrors_format();
Format ibcheckerrors_format();
Format perfquery_format();
Format smpquery_format();
Format sminfo_format();
Format switch_ports_format();
Format ibroute_format();
Format ibdiagnet_log_format();
Format ibdiagnet_database_format();
Format ibdiagnet_net_dump_format();
Format ibdiagnet_counters_format();
Format ibdiagnet_cables_format();
Format ibdiagnet_links_format();

}  // namespace ibwhy::formats
