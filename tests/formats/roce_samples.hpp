// Constructed output of the tools that show RoCE ports and their interfaces.
#pragma once

namespace ibwhy::test {

inline constexpr const char* kShowGids =
    "DEV\tPORT\tINDEX\tGID\t\t\t\t\tIPv4  \t\tVER\tDEV\n"
    "---\t----\t-----\t---\t\t\t\t\t------------  \t---\t---\n"
    "mlx5_0\t1\t0\tfe80:0000:0000:0000:0000:00ff:fe00:0007\t\t\tv1\teth2\n"
    "mlx5_0\t1\t1\tfe80:0000:0000:0000:0000:00ff:fe00:0007\t\t\tv2\teth2\n"
    "mlx5_0\t1\t10\t0000:0000:0000:0000:0000:ffff:0a01:0007\t10.1.0.7  \tv2\teth2.7\n"
    "mlx5_0\t1\t9\t0000:0000:0000:0000:0000:ffff:0a01:0007\t10.1.0.7  \tv1\teth2.7\n"
    "mlx5_1\t1\t0\tfe80:0000:0000:0000:0002:c903:0000:0a11\t\t\tv1\t\n"
    "mlx5_2\t1\t0\tfe80:0000:0000:0000:0000:00ff:fe00:0008\t\t\tv1\teth3\n"
    "mlx5_2\t1\t1\tfe80:0000:0000:0000:0000:00ff:fe00:0008\t\t\tv2\teth3\n"
    "n_gids_found=7\n";

inline constexpr const char* kRoceDevinfo = R"(hca_id:	mlx5_0
	transport:			InfiniBand (0)
	fw_ver:				22.39.1002
	node_guid:			0002:c903:0000:0b10
	sys_image_guid:			0002:c903:0000:0b10
	vendor_id:			0x02c9
	vendor_part_id:			4125
	hw_ver:				0x0
	board_id:			MT_0000000359
	phys_port_cnt:			1
		port:	1
			state:			PORT_ACTIVE (4)
			max_mtu:		4096 (5)
			active_mtu:		1024 (3)
			sm_lid:			0
			port_lid:		0
			port_lmc:		0x00
			link_layer:		Ethernet
			max_msg_sz:		0x40000000
			gid_tbl_len:		255
			active_width:		4X (2)
			active_speed:		25.0 Gbps (32)
			phys_state:		LINK_UP (5)
			GID[  0]:		fe80:0000:0000:0000:0000:00ff:fe00:0007, RoCE v1
			GID[  1]:		fe80::ff:fe00:7, RoCE v2
			GID[  2]:		0000:0000:0000:0000:0000:ffff:0a01:0007, RoCE v1
			GID[  3]:		::ffff:10.1.0.7, RoCE v2

)";

inline constexpr const char* kIpAddr =
    R"(1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default qlen 1000
    link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00
    inet 127.0.0.1/8 scope host lo
       valid_lft forever preferred_lft forever
2: eth2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP group default qlen 1000
    link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff
    altname enp59s0f0np0
    inet6 fe80::ff:fe00:7/64 scope link
       valid_lft forever preferred_lft forever
3: p3p1: <NO-CARRIER,BROADCAST,MULTICAST,SLAVE,UP> mtu 1500 qdisc mq master bond0 state DOWN group default qlen 1000
    link/ether 02:00:00:00:00:08 brd ff:ff:ff:ff:ff:ff
4: ib0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 2044 qdisc mq state UP group default qlen 256
    link/infiniband 00:00:10:49:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:0a:11
    inet 10.9.0.7/16 scope global ib0
5: eth4: <BROADCAST,MULTICAST> mtu 1500 qdisc noop state DOWN group default qlen 1000
    link/ether 02:00:00:00:00:09 brd ff:ff:ff:ff:ff:ff
6: eth2.7@eth2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc noqueue state UP group default qlen 1000
    link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff
    inet 10.1.0.7/24 brd 10.1.0.255 scope global eth2.7
       valid_lft forever preferred_lft forever
)";

inline constexpr const char* kIpLinkDetails =
    R"(2: eth2: <BROADCAST,MULTICAST,SLAVE,UP,LOWER_UP> mtu 4200 qdisc mq master bond0 state UP mode DEFAULT group default
    link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff promiscuity 0 minmtu 68 maxmtu 9978
    bond_slave state ACTIVE mii_status UP queue_id 0 ad_aggregator_id 2 parentbus pci parentdev 0000:3b:00.0
    RX:  bytes packets errors dropped  missed   mcast
         90210     700     12       0       0       3
    RX errors:  length    crc   frame    fifo overrun
                     1     11       0       0       0
3: bond0: <BROADCAST,MULTICAST,MASTER,UP,LOWER_UP> mtu 4200 qdisc noqueue state UP mode DEFAULT group default
    link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff promiscuity 0 minmtu 68 maxmtu 65535
    bond mode 802.3ad miimon 100 ad_aggregator 2 ad_num_ports 1
)";

inline constexpr const char* kIpBriefAddr = R"(lo               UNKNOWN        127.0.0.1/8 ::1/128
eth2             UP             fe80::ff:fe00:7/64
eth3             DOWN
ib0              UP             10.9.0.7/16
eth2.7@eth2      UP             10.1.0.7/24 fe80::ff:fe00:7/64
)";

inline constexpr const char* kIpBriefLink = R"(lo               UNKNOWN        00:00:00:00:00:00 <LOOPBACK,UP,LOWER_UP>
eth2             UP             02:00:00:00:00:07 <BROADCAST,MULTICAST,UP,LOWER_UP>
eth3             DOWN           02:00:00:00:00:08 <NO-CARRIER,BROADCAST,MULTICAST,UP>
)";

inline constexpr const char* kEthtool = R"(Settings for eth2:
	Supported ports: [ Backplane ]
	Supported link modes:   25000baseCR/Full
	                        100000baseCR4/Full
	Supports auto-negotiation: Yes
	Speed: 100000Mb/s
	Duplex: Full
	Port: Direct Attach Copper
	Link detected: yes
)";

inline constexpr const char* kEthtoolStatistics = R"(NIC statistics:
     rx_packets: 700
     rx_crc_errors_phy: 41
     rx_discards_phy: 0
     link_down_events_phy: 3
)";

inline constexpr const char* kMlnxQos = R"(DCBX mode: OS controlled
Priority trust state: dscp
dscp2prio mapping:
	prio:0 dscp:07,06,05,04,03,02,01,00,
	prio:3 dscp:31,30,29,28,27,26,25,24,
Cable len: 7
PFC configuration:
	priority    0   1   2   3   4   5   6   7
	enabled     0   0   0   1   0   0   1   0
	buffer      0   0   0   1   0   0   1   0
tc: 0 ratelimit: unlimited, tsa: vendor
	 priority:  1
)";

inline constexpr const char* kBondStatus = R"(Ethernet Channel Bonding Driver: v5.14.0

Bonding Mode: IEEE 802.3ad Dynamic link aggregation
MII Status: up
Active Aggregator Info:
	Aggregator ID: 1
	Number of ports: 1

Slave Interface: eth2
MII Status: up
Speed: 100000 Mbps
Aggregator ID: 1

Slave Interface: eth3
MII Status: down
Speed: Unknown
Aggregator ID: 2
)";

}  // namespace ibwhy::test
