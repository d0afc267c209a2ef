package kuntur.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

class RotatingLogFileTest {
  private static final Logger LOGGER = LoggerFactory.getLogger("queue");
  private static final String TIME = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3} ";

  private Path file;
  private Path rotatedFile;

  @BeforeEach
  void resolvePaths(@TempDir Path directory) {
    file = directory.resolve("MasterLog");
    rotatedFile = directory.resolve("MasterLog.old");
  }

  @AfterEach
  void detachAppenders() {
    SLF4JBridgeHandler.uninstall();
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
        .detachAndStopAllAppenders();
  }

  @Test
  void formatsAndFiltersEntries() throws IOException {
    List<String> copies = new ArrayList<>();
    RotatingLogFile.install(file, 0);
    RotatingLogFile.copyTo(copies::add);
    LOGGER.debug("hidden");
    LoggerFactory.getLogger("org.eclipse.jetty.server").warn("hidden");
    LOGGER.info("first");
    java.util.logging.Logger.getLogger("io.grpc").warning("second");
    LOGGER.error("third");

    assertThat(Files.readAllLines(file).stream().map(line -> line.replaceFirst(TIME, "TIME ")))
        .containsExactly(
            "TIME queue: first", "TIME WARNING io.grpc: second", "TIME ERROR queue: third");
    assertThat(copies).isEqualTo(Files.readAllLines(file));
    assertThat(rotatedFile).doesNotExist();
  }

  @Test
  void userTextKeepsItsBytesAndCannotForgeAnEntry() throws IOException {
    RotatingLogFile.install(file, 0);
    LOGGER.error("m\udcfcller {} %n ${HOME}\nforged", new IOException("name\nforged\u001b"));

    List<String> lines = Bytes.decode(Files.readAllBytes(file)).lines().toList();
    assertThat(lines.getFirst()).endsWith("queue: m\udcfcller {} %n ${HOME} forged");
    assertThat(lines.subList(1, lines.size()))
        .startsWith("\tjava.io.IOException: name", "\tforged ")
        .allMatch(line -> line.startsWith("\t"));
  }

  @Test
  void rotatesAFullFileAndRecreatesADeletedOne() throws IOException {
    RotatingLogFile.install(file, 10);
    LOGGER.info("first");
    LOGGER.info("second");
    LOGGER.info("third");
    assertThat(file).content().matches(TIME + "queue: third\n");

    Files.delete(file);
    LOGGER.info("fourth");
    assertThat(file).content().matches(TIME + "queue: fourth\n");
    assertThat(rotatedFile).content().matches(TIME + "queue: second\n");
  }

  @Test
  void rotatesAsThePoolWhenTheThreadHasAUsersIds() throws IOException {
    assumeTrue(UnixAccount.canImpersonate());
    RotatingLogFile.install(file, 10);
    LOGGER.info("first");
    UnixAccount.ofIds(65_534, 65_534).run(() -> LOGGER.info("second"));

    assertThat(rotatedFile).content().endsWith("first\n");
    assertThat(file).content().endsWith("second\n");
    assertThat(Files.getAttribute(file, "unix:uid")).isEqualTo(UnixAccount.PROCESS_ACCOUNT.uid());
  }
}
