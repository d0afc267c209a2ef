package kuntur.server.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;
import kuntur.pool.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubmitDigestTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "include : /etc/passwd\nQueue",
        "include command : id\nQueue",
        "include=x : id |\nQueue",
        "a=1\nQueue from id |",
        "a=1\nQueue from /etc/passwd",
        "Queue matching *",
        "Queue from (\nQueue",
        "a=\\\nQueue"
      })
  void onlyAssignmentsAndAQueueCountAreAccepted(String text) {
    assertThatThrownBy(() -> new SubmitDigest(text, 1)).isInstanceOf(Refusal.class);
  }

  @Test
  void jobsDifferByTheirItems() {
    List<ClassAd> jobs = new ArrayList<>();
    new SubmitDigest(
            "FACTORY.Requirements=MY.Requirements\narguments=$(a)\nMY.B=$(b)\n\nQueue 1 a,b from -\n",
            1)
        .expandJobs(
            new CallerIdentity(UnixAccount.PROCESS_ACCOUNT.name(), true),
            7,
            ClassAd.EMPTY.with("JobStatus", 5),
            "x\u001f1\ny z\u001f2\n".getBytes(UTF_8),
            jobs::add);
    assertThat(jobs)
        .containsExactly(
            ClassAd.parse("[JobStatus = 5]"),
            ClassAd.parse("[JobStatus = 5; Args = \"y z\"; B = 2]"));
  }

  private static List<ClassAd> expandDigest(String digest, String cluster) {
    List<ClassAd> jobs = new ArrayList<>();
    new SubmitDigest(digest, 1)
        .expandJobs(
            new CallerIdentity(UnixAccount.PROCESS_ACCOUNT.name(), true),
            7,
            ClassAd.parse(cluster),
            new byte[0],
            jobs::add);
    return jobs;
  }

  @Test
  void aHoldInTheDigestIsPreserved() {
    assertThat(expandDigest("hold=true\nQueue 2", "[]"))
        .hasSize(2)
        .containsOnly(
            ClassAd.parse(
                "[JobStatus = 5; HoldReasonCode = 15; HoldReason = \"submitted on hold at user's request\"]"));
  }

  @Test
  void theErrorFileMayDifferByJob() {
    assertThat(expandDigest("error=e.$(Process)\nQueue 2", "[]").getLast().getString("Err", ""))
        .isEqualTo("e.1");
  }

  @Test
  void importedVariablesAreMergedWithPerJobVariables() {
    ClassAd second =
        expandDigest("environment=\"A=$(Process)\"\nQueue 2", "[Environment = \"A=0 USER=ann\"]")
            .getLast();
    assertThat(second.getString("Environment", "")).isEqualTo("A=1 USER=ann");
  }

  private static List<ClassAd> expandItems(String lines, String cluster, String items) {
    List<ClassAd> jobs = new ArrayList<>();
    new SubmitDigest(lines + "\nQueue 1 a from -", 1)
        .expandJobs(
            new CallerIdentity(UnixAccount.PROCESS_ACCOUNT.name(), true),
            7,
            ClassAd.parse(cluster),
            items.getBytes(UTF_8),
            jobs::add);
    return jobs;
  }

  private static Expr getLastRequirements(String lines, String requirements, String items) {
    return expandItems(lines, "[Requirements = " + requirements + "]", items)
        .getLast()
        .lookup("Requirements");
  }

  @Test
  void requirementsFollowAVariableThatNothingElseReads() {
    assertThat(getLastRequirements("", "(Site == \"north\") && HasFileTransfer", "north\nsouth\n"))
        .hasToString("(Site == \"south\") && HasFileTransfer");
    assertThat(getLastRequirements("", "(Memory > 5) && X", "Memory>5\nDisk>6\n"))
        .hasToString("(Disk > 6) && X");
    assertThat(getLastRequirements("MY.Requirements=X == $(a)", "X == 4", "4\n5\n"))
        .hasToString("X == 5");
  }

  @Test
  void generatedClausesFollowEachJobsRequests() {
    assertThat(getLastRequirements("request_cpus=$(a)", "(GPUs >= 1)", "1\n4\n"))
        .hasToString("(GPUs >= 1) && (TARGET.Cpus >= RequestCpus)");
    assertThat(
            getLastRequirements(
                "request_gpus=$(a)", "(X) && (TARGET.GPUs >= RequestGPUs)", "1\n0\n"))
        .hasToString("(X)");
  }

  @Test
  void valuesThatCannotBeReconstructedAreRejected() {
    assertThatThrownBy(
            () -> getLastRequirements("arguments=$(a)", "(Site == \"north\")", "north\nsouth\n"))
        .hasMessageContaining("the first value of $(a)");
    assertThatThrownBy(
            () -> expandItems("rank=$(a)", "[Rank = (Memory) + (Fast)]", "Memory\nDisk\n"))
        .hasMessageContaining("Rank differs between jobs");
  }

  @Test
  void constantCommandsAreRecoveredFromTheFirstJob() {
    ClassAd second =
        expandItems(
                "Universe=container\ntransfer_input_files=$(a)\nenvironment=\"$(a)=1\"",
                """
                [ContainerImage = "i.sif"; ContainerImageFullPath = "d/i.sif";
                 TransferInput = "x,d/i.sif"; Environment = "x=1 USER=ann"]
                """,
                "x\ny\n")
            .getLast();
    assertThat(second.getString("TransferInput", "")).isEqualTo("y,d/i.sif");
    assertThat(second.getString("Environment", "")).isEqualTo("USER=ann y=1");
  }
}
