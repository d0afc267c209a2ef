package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ChirpTest extends AbstractPoolTest {
  @Test
  void aJobAccessesItsAdItsLogAndItsFiles() throws IOException {
    pool.start("");
    pool.writeFile("question", "six times seven\n");
    pool.writeScript(
        "job.sh",
        """
        "$chirp" get_job_attr Phase
        "$chirp" set_job_attr Note '"a b\\c"' && "$chirp" get_job_attr Note
        "$chirp" set_job_attr Owner '"thief"' 2>/dev/null || echo fixed
        "$chirp" fetch question -
        "$chirp" fetch absent copy 2>&1
        echo 42 > result; "$chirp" put result answer
        echo more | "$chirp" put -mode cwa - answer
        "$chirp" remove question
        "$chirp" ulog 'half way
        ...'
        "$chirp" set_job_attr_delayed ChirpLast 7
        """);
    String job =
        pool.submitJob(
            "executable = job.sh\n+Phase = \"setup\"\nwant_io_proxy = true\noutput = out\nlog = log\nshould_transfer_files = YES\nqueue");
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.readFile("out").lines())
        .containsExactly(
            "\"setup\"",
            "\"a b\\c\"",
            "fixed",
            "six times seven",
            "condor_chirp: getfile absent: no such file or directory");
    assertThat(pool.readFile("answer")).isEqualTo("42\nmore\n");
    assertThat(pool.workDirectory.resolve("question")).doesNotExist();
    assertThat(pool.queryJobValues(job, "Note", "ChirpLast")).isEqualTo("a b\\c 7");
    assertThat(pool.readEventCodes("log")).containsExactly(0, 1, 8, 5);
    assertThat(pool.readFile("log").lines().filter("..."::equals))
        .hasSameSizeAs(
            pool.readFile("log").lines().filter(line -> line.matches("\\d{3} .*")).toList());
  }

  @Test
  void withoutTheProxyOnlyDelayedUpdatesNamedChirpAreAllowed() throws IOException {
    pool.start("");
    pool.writeFile("secret", "");
    pool.writeScript(
        "job.sh",
        """
        for request in 'set_job_attr A 1' 'set_job_attr_delayed B 1' 'fetch secret -' 'remove secret' 'set_job_attr_delayed ChirpC 1'; do
          "$chirp" $request 2>/dev/null; printf $?
        done
        """);
    String job = pool.submitJob("executable = job.sh\noutput = out\nqueue");
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.readFile("out")).isEqualTo("11110");
    assertThat(pool.queryJobValues(job, "A", "B", "ChirpC")).isEqualTo("undefined undefined 1");
  }
}
