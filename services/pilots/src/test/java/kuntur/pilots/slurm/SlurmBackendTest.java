package kuntur.pilots.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.pilots.PilotLaunchRequest;
import kuntur.pilots.PilotName;
import kuntur.pilots.PilotProviderSettings;
import kuntur.pilots.PilotType;
import kuntur.pilots.PilotTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlurmBackendTest {
  @Test
  void scriptQuotesArbitraryTextAndKeepsTokenOffCommandLines(@TempDir Path directory)
      throws IOException {
    Path program =
        Files.writeString(
            directory.resolve("it's kuntur"),
            "#!/bin/sh\necho \"$*\"\nprintenv KUNTUR_PILOT_TOKEN KUNTUR_PILOT_CONFIG\n");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    String configuration =
        """
        PILOT_KINDS = a
        PILOT_a_ENGINE = slurm
        PILOT_a_PROGRAM = %s
        PILOT_a_GPUS = 2
        PILOT_a_LIFETIME = 90
        PILOT_a_SBATCH_ARGS = -p short '--comment=two words'
        PILOT_a_CONFIG = Motto = "it's $HOME `id` $(START)"
        """
            .formatted(program);
    PilotType type = PilotTypeParser.parseTypes(Config.of(configuration), ClassAd.EMPTY).getFirst();
    PilotLaunchRequest request =
        new PilotLaunchRequest(new PilotName("a", "1a2b3c4d"), type, "head:9619", "SECRET");

    Process shell = new ProcessBuilder("sh", "-c", SlurmBackend.buildBatchScript(request)).start();
    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8))
        .startsWith(
            "pilot -idle 300s -lifetime 90s -retire 22s head:9619 a-1a2b3c4d@pilot\nSECRET\n")
        .contains("Motto = \"it's $HOME `id` $(START)\"");
    assertThat(
            new SlurmBackend((PilotProviderSettings.Slurm) type.provider(), "pool", Map.of())
                .buildSbatchCommand(request))
        .containsSubsequence(
            "-p",
            "short",
            "--comment=two words",
            "--job-name=kuntur-pool-a-1a2b3c4d",
            "--mem=2304M",
            "--time=2",
            "--gpus=2")
        .noneMatch(argument -> argument.contains("SECRET"));
  }
}
