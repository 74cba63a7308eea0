# Paths into a snapshot, with which a case plants its fault.

def view: .now.views[0];
# By its description, as "leaf01" or "yew02 mlx5_0".
def node($name): view.nodes[] | select(.identity.description == $name);
def port($name; $number): node($name).ports[] | select(.port == $number);
def pci($address): view.machine.pci[] | select(.address == $address);
def an_hour_later: (.time.seconds, view.time.seconds) += 3600;

# Gives each Ethernet port its interface ethN, with MTU 9000, PFC on priority 3 and an address at GID index 1.
def with_interfaces:
  view.machine.interfaces = [range(view.nodes | length) | {name: "eth\(.)", carrier: true, mtu: 9000, pfc: 8}]
  | view.nodes |= [to_entries[] | .value + {roce: [{port: 1, interface: "eth\(.key)", gid_table: true, gids: [
      {index: 0, version: "v2", address: "fe80::1"}, {index: 1, scope: "ipv4", version: "v2", address: "10.\(.key).0.1"}]}]}];
def interface($name): view.machine.interfaces[] | select(.name == $name);
def bonded($name): view.machine.interfaces += [("a", "b") | {name: "\($name)\(.)", carrier: true, master: $name, bond_member: true}];
