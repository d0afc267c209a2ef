package kuntur.bench.classad;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdReader;
import kuntur.classad.format.AdWriter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Parsing, matching and updating, on a job and a slot with typical policies. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class ClassAdBenchmark {
  private static final String REQUIREMENTS =
      """
      (TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk)
      && (TARGET.Memory >= RequestMemory) && (TARGET.Cpus >= RequestCpus) && TARGET.HasFileTransfer
      """;

  private final ClassAd cluster =
      ClassAd.parse(
              """
              [Owner = "ana"; Sites = "north,south"; RequestCpus = 1; RequestDisk = 100000;
               RequestMemory = ifThenElse(MemoryUsage =!= undefined, MemoryUsage, 2048)]
              """)
          .with("Requirements", Expr.parse(REQUIREMENTS));
  private final ClassAd job =
      ClassAd.builder().parent(cluster).set("ProcId", 7).set("JobStatus", 1).build();
  private final ClassAd slot =
      ClassAd.parse(
          """
          [Arch = "X86_64"; OpSys = "LINUX"; Disk = 5000000; Memory = 8192; Cpus = 4; Site = "south";
           HasFileTransfer = true; RetireAt = 99999999999; Requirements = Start;
           Start = time() < RetireAt && (TARGET.Hours ?: 1) < 24 && stringListMember(Site, TARGET.Sites)]
          """);
  private final byte[] slotText = Bytes.encode(AdWriter.toText(slot, AdFormat.LONG) + "\n");
  private final byte[] thousandSlots =
      Bytes.encode(
          IntStream.range(0, 1000)
              .mapToObj(i -> "Name = \"slot" + i + "\"\n" + Bytes.decode(slotText))
              .collect(Collectors.joining()));

  @Benchmark
  public Expr parseRequirements() {
    return Expr.parse(REQUIREMENTS);
  }

  @Benchmark
  public List<ClassAd> readThousandSlots() throws IOException {
    return new AdReader(new ByteArrayInputStream(thousandSlots), "slots", AdFormat.LONG).readAll();
  }

  @Benchmark
  public boolean matchBothWays() {
    return Evaluator.SYSTEM.matches(job, slot);
  }

  @Benchmark
  public ClassAd updateJob() {
    return job.toBuilder().set("JobStatus", 2).set("RemoteHost", "slot1@node").build();
  }
}
