package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileTransferTest extends AbstractSandboxJobTest {
  private static final String PLUGIN =
      """
      [ "$1" = -classad ] && { echo 'MultipleFileSupport = true'; echo 'SupportedMethods = "lab"'; exit; }
      [ -f "$4" ] || exit 9
      while read -r ad; do
        file=${ad#*LocalFileName = \\"} url=${ad#*Url = \\"}
        file=${file%%\\"*} url=${url%%\\"*}
        case $url in
          */hang) sleep 1000 ;;
          */lie) ;;
          */refuse*) echo "[TransferSuccess = false; TransferError = \\"no $url\\"]" > "$4"; exit 1 ;;
          *) if [ "$5" = -upload ]; then cp "$file" "${url#lab://}"; else echo "$url" > "$file"; fi ;;
        esac
        echo '[TransferSuccess = true]' >> "$4"
      done < "$2"
      """;

  @Test
  void httpTransfersWorkInBothDirectionsAndEscapeFileNames() throws IOException {
    Map<String, String> stored = new ConcurrentHashMap<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            stored.put(
                exchange.getRequestURI().toString(),
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("web".getBytes(UTF_8));
          }
        });
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    startPool("");
    try {
      assertJobSucceeds(
          submitScript(
              "mkdir d; cp in 'd/%2e%2e?x'; printf said",
              "transfer_input_files = %s/in?v=1\ntransfer_output_files = d\noutput = out\noutput_destination = %s/to"
                  .formatted(url, url)));
      assertThat(stored)
          .isEqualTo(Map.of("/in?v=1", "", "/to/out", "said", "/to/d/%252e%252e%3Fx", "web"));
      assertThat(pool.workDirectory.resolve("d")).doesNotExist();
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aSitesPluginMovesFilesBothWaysAndEachOfItsFailuresHoldsTheJob() throws IOException {
    Path plugin = pool.workDirectory.resolve("plugin");
    pool.writeScript("plugin", PLUGIN);
    startPool("MAX_FILE_TRANSFER_PLUGIN_LIFETIME = 2\nFILETRANSFER_PLUGINS = " + plugin);
    assertJobSucceeds(
        submitScript(
            "cat a b > c",
            "transfer_input_files = lab://x/a, lab://x/b\ntransfer_output_remaps = \"c = lab://"
                + pool.root
                + "/c\""));
    assertThat(pool.root.resolve("c")).hasContent("lab://x/a\nlab://x/b");
    assertThat(awaitHoldReason(submitScript(":", "transfer_input_files = lab://x/lie")))
        .startsWith("13 ")
        .contains("made no file");
    assertThat(awaitHoldReason(submitScript(":", "transfer_input_files = lab://x/hang")))
        .startsWith("13 ")
        .contains("did not finish");
    assertThat(
            awaitHoldReason(
                submitScript(
                    "touch c d",
                    "transfer_output_remaps = \"c = lab://me:hunter2@x/refuse?hunter3\"")))
        .startsWith("12 ")
        .contains("failed: no lab://x/refuse")
        .doesNotContain("hunter", "errno");
    assertThat(pool.workDirectory.resolve("d")).exists();
  }

  @Test
  void aJobsOwnPluginAndFileUrlsNeedNoConfiguration() throws IOException {
    startPool("");
    pool.writeFile("plugin", "#!/bin/sh\n" + PLUGIN);
    pool.writeFile("store/plain", "plain\n");
    Path plain = pool.workDirectory.resolve("store/plain");
    assertJobSucceeds(
        submitScript(
            "cat plain a > c",
            "transfer_plugins = lab = plugin\ntransfer_input_files = lab://x/a, file://%s\ntransfer_output_remaps = \"c = file://%s/new/\""
                .formatted(plain, pool.root)));
    assertThat(pool.root.resolve("new/c")).hasContent("plain\nlab://x/a");
    assertThat(
            awaitHoldReason(
                submitScript(":", "transfer_input_files = file://" + pool.root + "/absent")))
        .startsWith("13 ")
        .contains("No such file");
  }

  @Test
  void limitsOnSizeHoldTheJobUnlessItHasItsOwn() throws IOException {
    startPool("MAX_TRANSFER_INPUT_MB = 1\nMAX_TRANSFER_OUTPUT_MB = 1\nMAX_CONCURRENT_UPLOADS = 1");
    Files.write(pool.workDirectory.resolve("big"), new byte[17 << 20]);
    assertThat(awaitHoldReason(submitScript(":", "transfer_input_files = big")))
        .startsWith("32 ")
        .contains("1 MB");
    String allowed = "transfer_input_files = big\nmax_transfer_input_mb = -1\n";
    assertThat(awaitHoldReason(submitScript("cp big copy", allowed))).startsWith("33 ");
    assertThat(pool.workDirectory.resolve("copy")).doesNotExist();
    assertJobSucceeds(submitScript("cp big copy", allowed + "max_transfer_output_mb = 20"));
    assertThat(pool.workDirectory.resolve("copy")).hasSize(17 << 20);
  }

  @Test
  void linksArriveAsTheirTargetsAndALoopOfThemHoldsTheJob() throws IOException {
    startPool("");
    pool.writeFile("far/data", "data");
    Files.createSymbolicLink(pool.workDirectory.resolve("link"), Path.of("far/data"));
    assertJobSucceeds(
        submitScript(
            "[ ! -L link ] && mkdir -p d/empty && ln -s ../link d/-odd",
            "transfer_input_files = link\ntransfer_output_files = d"));
    assertThat(Files.isSymbolicLink(pool.workDirectory.resolve("d/-odd"))).isFalse();
    assertThat(pool.workDirectory.resolve("d/-odd")).hasContent("data");
    assertThat(pool.workDirectory.resolve("d/empty")).isEmptyDirectory();
    assertThat(
            awaitHoldReason(
                submitScript("mkdir e; ln -s . e/a; ln -s . e/b", "transfer_output_files = e")))
        .startsWith("12 ")
        .contains("a directory that contains it");
  }

  @ParameterizedTest
  @ValueSource(strings = {"vanilla", "local"})
  void aSpooledJobSurvivesARestartAndDeletedInputsAndIsCleanedUp(String universe)
      throws IOException {
    startPool("");
    pool.writeFile("data/in", "spooled");
    String job =
        submitScript(
            "cp in result; cat; echo worry >&2",
            "universe = "
                + universe
                + """

                        transfer_input_files = data/
                        input = data/in
                        output = data/out
                        error = err
                        transfer_output_remaps = "result = kept/result"
                        +Go = false
                requirements = MY.Go
                """,
            "-spool");
    Files.delete(pool.workDirectory.resolve("data/in"));
    Files.delete(pool.workDirectory.resolve("job.sh"));
    pool.signalAndWait(PosixSignals.KILL);
    pool.restart();
    pool.runTool("condor_qedit", job, "Go", "true");
    assertJobSucceeds(job);
    assertThat(pool.queryJobValues(job, "SUBMIT_Iwd")).isEqualTo(pool.workDirectory.toString());
    assertThat(pool.workDirectory.resolve("err")).doesNotExist();
    assertThat(pool.runTool("kuntur", "logs", job))
        .isEqualTo(new CommandResult(0, "spooled", "worry\n"));
    assertThat(pool.runTool("condor_transfer_data", job).exitStatus()).isZero();
    assertThat(pool.workDirectory.resolve("kept/result")).hasContent("spooled");
    assertThat(pool.workDirectory.resolve("data/out")).hasContent("spooled");
    assertThat(DirectoryTrees.listEntries(pool.workDirectory))
        .map(path -> path.getFileName().toString())
        .containsExactly("data", "err", "job.sub", "kept");
    assertThat(pool.queryJobValues(job, "StageOutFinish > 0")).isEqualTo("true");
    assertThat(pool.root.resolve("spool/jobs/" + job)).exists();
    pool.runSuccessfully("condor_rm", job);
    pool.waitUntil(
        "the spool directory is deleted",
        () -> !Files.exists(pool.root.resolve("spool/jobs/" + job)));
    assertThat(pool.runTool("condor_transfer_data", job).stderr()).contains("no spooled job");
  }

  @Test
  void aSubmissionWhoseFilesCannotBeSpooledFailsAndIsRemoved() throws IOException {
    startPool("");
    pool.writeFile("bad.sub", "shell = true\ntransfer_input_files = absent\nqueue");
    CommandResult result = pool.runTool("condor_submit", "-spool", "-disable", "bad.sub");
    assertThat(result.exitStatus()).isOne();
    assertThat(result.stderr()).contains("cannot spool", "absent");
    pool.awaitJob("1.0", "JobStatus == 3");
  }
}
