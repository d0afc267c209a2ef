Name = "slot1@training"
Arch = "X86_64"
OpSys = "LINUX"
HasFileTransfer = true
PartitionableSlot = true
Cpus = 512
Memory = 1000000
Disk = 100000000
Speed = 2.5
Start = time() > 0 && !stringListMember(TARGET.Owner, "nobody")
Requirements = Start && TARGET.RequestMemory <= MY.Memory
