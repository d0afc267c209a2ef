package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.pool.CondorVersion;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The tarball and the Debian package, each unpacked outside the checkout. */
class PackageTest extends AbstractPoolTest {
  @Test
  void theTarballRunsTheExample() throws IOException {
    runCommand("tar", "--extract", "--file", buildPackage("archive"));
    Path home = DirectoryTrees.listEntries(pool.workDirectory).getFirst();
    assertThat(home.getFileName()).hasToString("kuntur-" + CondorVersion.KUNTUR);

    pool.writeConfig("");
    try {
      assertThat(runCommand(home.resolve("bin/kuntur"), "run", home.resolve("examples/hello.sub")))
          .endsWith("All 6 jobs succeeded.\n");
    } finally {
      runCommand(home.resolve("bin/kuntur"), "down", "-fast");
    }
  }

  @Test
  @Tag("long")
  void theDebianPackageInstallsAndItsServiceRunsTheExample() throws IOException {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/dpkg-deb")));
    Path root = pool.root.resolve("root");
    Files.createDirectories(root.resolve("var/lib/dpkg"));
    runDpkg(root, "--install", buildPackage("deb"));

    // Only the directories that need root, and the network settings, are overridden.
    pool.env.put("CONDOR_CONFIG", root.resolve("etc/condor/condor_config").toString());
    assertThat(runCommand(root.resolve("usr/bin/condor_config_val"), "SPOOL"))
        .isEqualTo("/var/lib/kuntur/spool\n");
    for (String directory : List.of("LOCAL_DIR", "LOG", "RUN", "LOCAL_CONFIG_DIR")) {
      pool.env.put(
          "_CONDOR_" + directory,
          root + pool.runSuccessfully("condor_config_val", directory).strip());
    }
    pool.writeFile(
        root + "/etc/condor/config.d/test",
        "NETWORK_INTERFACE = 127.0.0.1\nKUNTUR_MANAGER_PORT = 0\nDOCKER =\nPODMAN =\n");
    Path kuntur = root.resolve("usr/bin/kuntur");
    runCommand(kuntur, "init");
    runCommand(kuntur, "down");

    if (Files.isExecutable(Path.of("/usr/bin/systemctl"))) {
      runCommand("systemctl", "--root=" + root, "enable", "kuntur");
    }
    Process service = createUnitCommand(root, "ExecStart").start();
    try {
      pool.waitUntil("the service answers", () -> pool.runTool("condor_q").exitStatus() == 0);
      assertThat(runCommand(kuntur, "run", root.resolve("usr/lib/kuntur/examples/hello.sub")))
          .endsWith("All 6 jobs succeeded.\n");
      CommandResult.of(createUnitCommand(root, "ExecReload")).assertSuccess();
    } finally {
      PosixSignals.send((int) service.pid(), PosixSignals.TERM);
    }
    CommandResult.of(service).assertSuccess();

    runDpkg(root, "--purge", "kuntur");
    assertThat(root.resolve("usr")).doesNotExist();
  }

  private Path buildPackage(String script) throws IOException {
    Path directory = Files.createDirectories(pool.root.resolve("made"));
    runCommand(
        Installation.CHECKOUT.resolve("packaging").resolve(script), Installation.HOME, directory);
    return DirectoryTrees.listEntries(directory).getFirst();
  }

  private void runDpkg(Path root, String action, Object target) {
    runCommand(
        "env",
        "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
        "dpkg",
        "--root=" + root,
        "--log=/dev/null",
        "--force-not-root",
        "--force-script-chrootless",
        "--force-unsafe-io",
        action,
        target);
  }

  private ProcessBuilder createUnitCommand(Path root, String key) throws IOException {
    String line =
        Files.readAllLines(root.resolve("usr/lib/systemd/system/kuntur.service")).stream()
            .filter(candidate -> candidate.startsWith(key + "="))
            .findFirst()
            .orElseThrow();
    return createCommand(
        DelimitedLists.split(line, "= ").stream()
            .skip(1)
            .map(argument -> argument.startsWith("/") ? root + argument : argument)
            .toArray());
  }

  private ProcessBuilder createCommand(Object... arguments) {
    return pool.createCommand("kuntur")
        .command(Stream.of(arguments).map(Object::toString).toList());
  }

  private String runCommand(Object... arguments) {
    return CommandResult.of(createCommand(arguments)).assertSuccess();
  }
}
