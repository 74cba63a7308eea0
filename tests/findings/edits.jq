# Paths into a snapshot, with which a case plants its fault.

def view: .now.views[0];
# By its description, as "leaf01" or "yew02 mlx5_0".
def node($name): view.nodes[] | select(.identity.description == $name);
def port($name; $number): node($name).ports[] | select(.port == $number);
def pci($address): view.machine.pci[] | select(.address == $address);
def an_hour_later: (.time.seconds, view.time.seconds) += 3600;
