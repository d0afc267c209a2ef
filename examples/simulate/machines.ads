Name = "slot1@node1"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000

Name = "slot1@node2"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000

Name = "slot1@node3"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000

Name = "slot1@node4"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000

Name = "slot1@node5"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000

Name = "slot1@node6"
PartitionableSlot = true
Cpus = 16
Memory = 65536
Disk = 500000000
