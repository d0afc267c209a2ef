package kuntur.config.lint;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import kuntur.config.syntax.DelimitedLists;

/** The names of the attributes that a pool defines itself. The sets are case-insensitive. */
public final class WellKnownAttributes {
  /** A slot's string-valued attributes. */
  public static final Set<String> MACHINE_STRING_ATTRIBUTES =
      parseNames(
          """
          Arch OpSys OpSysAndVer OpSysName OpSysShortName OpSysLongName OpSysLegacy Machine Name State
          Activity UidDomain Microarch SlotType RemoteOwner RemoteUser CUDADeviceName GPUs_DeviceName
          """);

  /** A slot's attributes, excluding those that a job also has. */
  public static final Set<String> MACHINE_ATTRIBUTES =
      parseNames(
          String.join(" ", MACHINE_STRING_ATTRIBUTES)
              + """
               Cpus Memory Disk GPUs TotalCpus TotalMemory TotalDisk TotalGPUs TotalSlots SlotID
              TotalSlotCpus TotalSlotMemory TotalSlotDisk DetectedCpus DetectedMemory VirtualMemory
              OpSysVer OpSysMajorVer KFlops Mips LoadAvg TotalLoadAvg CondorLoadAvg KeyboardIdle
              ConsoleIdle ClockMin ClockDay PartitionableSlot DynamicSlot SlotWeight Start Offline
              HasFileTransfer HasFileTransferPluginMethods HasDocker HasDockerURL HasContainer HasSIF
              HasSingularity HasSandboxImage HasJava HasJobDeferral HasVM HasMPI AvailableGPUs
              Capability GlobalMemoryMb CUDACapability CUDAGlobalMemoryMb CUDADriverVersion
              GPUs_Capability GPUs_GlobalMemoryMb MeasuredReliability EnteredCurrentState
              EnteredCurrentActivity JobStart CurrentRank CpusUsage
              """);

  /** A job's attributes, including those that it gains in the queue. */
  public static final Set<String> JOB_ATTRIBUTES =
      parseNames(
          """
          Owner User ClusterId ProcId GlobalJobId Cmd Iwd JobUniverse JobStatus JobPrio QDate JobBatchName
          RequestCpus RequestMemory RequestDisk RequestGPUs AcctGroup AcctGroupUser AccountingGroup
          ImageSize MemoryUsage DiskUsage ResidentSetSize NumJobStarts NumShadowStarts NumHolds
          ExitCode ExitSignal ExitBySignal HoldReason HoldReasonCode HoldReasonSubCode LastRemoteHost
          RemoteHost JobStartDate JobCurrentStartDate CompletionDate RemoteWallClockTime NiceUser
          DAGManJobId DAGNodeName CurrentTime
          """);

  private WellKnownAttributes() {}

  private static Set<String> parseNames(String text) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(DelimitedLists.split(text));
    return Collections.unmodifiableSet(names);
  }
}
