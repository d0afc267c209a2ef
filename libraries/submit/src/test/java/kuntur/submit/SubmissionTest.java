package kuntur.submit;

import static kuntur.submit.TestSubmissions.expand;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmissionTest {
  @TempDir Path directory;

  @Test
  void aJobHoldsOnlyItsDifferences() {
    List<ClassAd> jobs = expand("arguments = $(Process) | +Row = $(Row) | queue 2 in a b").jobs();
    assertThat(jobs.get(1).getOwnAttributes())
        .isEqualTo(ClassAd.parse("[ProcId = 1; JobStatus = 1; Args = \"1\"]"));
    assertThat(jobs.get(3).getOwnAttributes().size()).isEqualTo(4);
    assertThat(jobs.get(3).parent()).isSameAs(jobs.getFirst().parent());
  }

  @Test
  void jobDoesNotInheritFirstJobsRequests() {
    ClassAd second =
        expand("request_gpus = 1 | queue | request_gpus = | output = o | queue").jobs().getLast();
    assertThat(second.lookup("RequestGPUs")).hasToString("undefined");
    assertThat(second.lookup("TransferOut")).hasToString("true");
    assertThat(second.lookup("Requirements").toString()).doesNotContain("GPUs");
  }

  @Test
  void eachJobMakesItsOwnRandomChoice() {
    Submission submission =
        TestSubmissions.of("+R = $RANDOM_INTEGER(1,1000000) | queue 5", "", directory);
    assertThat(submission.setRandom(new Random(1)).expand(1).jobs())
        .extracting(job -> job.lookup("R"))
        .doesNotHaveDuplicates();
  }

  @Test
  void stickToMatchesOnlyMachinesLikeTheFirst() {
    ClassAd job =
        expand("stick_to = Site, Rack | job_machine_attrs = Name, site | queue").jobs().getFirst();
    assertThat(job.lookup("StickTo")).isEqualTo(Expr.of("Site,Rack"));
    assertThat(job.lookup("JobMachineAttrs")).isEqualTo(Expr.of("Name,site,Rack"));

    ClassAd rerun = job.toBuilder().set("MachineAttrSite0", "a").set("MachineAttrRack0", 1).build();
    assertThat(matchesMachine(job, "[Site = \"b\"; Rack = 1]")).isTrue();
    assertThat(matchesMachine(job, "[Site = \"b\"]")).isFalse();
    assertThat(matchesMachine(rerun, "[Site = \"a\"; Rack = 1]")).isTrue();
    assertThat(matchesMachine(rerun, "[Site = \"b\"; Rack = 1]")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          move_when_unfit = true | queue => MoveWhenUnfit => true
          request_memory = 1G, 2G, 4G | queue => RetryRequestMemory => { 2048,4096 }
          request_gpus = 1 | cuda_version = 11.2 | queue => CUDAVersion => 11002
          env = A=1;B=2 | queue => Env => "A=1;B=2"
          kill_sig = 10 | queue => KillSig => "SIGUSR1"
          container_image = /cvmfs/x | queue => ContainerImageSource => "local"
          max_retries = 1 | retry_until = a ? b : c | queue => OnExitRemove => NumJobCompletions > JobMaxRetries || ExitCode =?= 0 || (a ? b : c)
          arguments = $(y) | queue from table(sep=;) ( | x;y | 1;a b | ) => Args => "a b"
          arguments = $(x) | x = 1 | queue x in a | queue => Args => "1"
          arguments = $(x) | queue x from echo a b | => Args => "a b"
          """)
  void commandSetsExpectedAttribute(String lines, String attribute, String value) {
    assertThat(expand(lines).jobs().getLast().lookup(attribute).toOldSyntax()).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          universe = grid | queue => no grid universe
          universe = vm | queue => no vm universe
          queue 2000000000 => the limit is 10000000
          queue x in [::0] a => is not a slice
          requirements = Requirements && a | queue => refers to itself
          stick_to = a + b | queue => stick_to cannot be "+"
          request_memory = 1G, 4G, 2G | queue => sizes that grow
          JOB a a.sub => DAG file
          """)
  void rejectsInvalidDescription(String lines, String cause) {
    assertThatThrownBy(() -> expand(lines))
        .isInstanceOf(DiagnosticException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aSiteCanRequireFilesAndUnitsAndOfferTemplates() {
    String siteConfig =
        """
        SUBMIT_SKIP_FILECHECKS = false
        SUBMIT_REQUEST_MISSING_UNITS = error
        SUBMIT_TEMPLATE_NAMES = Big
        SUBMIT_TEMPLATE_Big = request_cpus = $(1:8)
        """;
    assertThatThrownBy(
            () -> TestSubmissions.of("input = absent | queue", siteConfig, directory).expand(1))
        .hasMessageContaining("does not exist");
    assertThatThrownBy(() ->
            TestSubmissions.of("request_memory = 512 | queue", siteConfig, directory).expand(1))
        .hasMessageContaining("requires a unit");
    ClassAd job =
        TestSubmissions.of("use TEMPLATE : big(6) | queue", siteConfig, directory)
            .expand(1)
            .jobs()
            .getFirst();
    assertThat(job.lookup("RequestCpus")).isEqualTo(Expr.of(6));
  }

  @Test
  void patternsSkipHiddenFilesAndMatchInSubdirectories() throws IOException {
    for (String name : List.of("a/x.d.dat", "b/y.dat", "b/.z.dat", "c/w.dat", "b/y.data")) {
      Files.createDirectories(directory.resolve(name).getParent());
      Files.createFile(directory.resolve(name));
    }
    assertThat(
            TestSubmissions.of("+F = \"$(f)\" | queue f matching [!c]/*.d*t", "", directory)
                .expand(1)
                .jobs())
        .extracting(job -> job.lookup("F"))
        .containsExactly(Expr.of("a/x.d.dat"), Expr.of("b/y.dat"));
  }

  private static boolean matchesMachine(ClassAd job, String attributes) {
    ClassAd machine =
        ClassAd.parse(attributes).toBuilder()
            .set("Arch", Config.of("").getString("ARCH").orElseThrow())
            .setAll(
                ClassAd.parse(
                    "[OpSys = \"LINUX\"; Disk = 1e9; Memory = 1e6; HasFileTransfer = true]"))
            .build();
    return Evaluator.SYSTEM.evaluate("Requirements", job, machine).isTrue();
  }
}
