package kuntur.rpc.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import kuntur.proto.RegistryProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryFileTest {
  /** Written by Kuntur 0.1.0. */
  private static final byte[] FORMAT_1 =
      Base64.getMimeDecoder()
          .decode(
              """
              CwsIBBMKCGQ4ZmZlODc2EkA2MGM4ZDU1NGM2YmE4MDk3YjYyYjJjMDQ0YmY0ZGFmY2QzYzE4YjA2ZjIwOTYzZmEx
              YWI3MDhkZjQyMTc1ZmIxGKA4IAEqADAAFBMKCDI0MTUwYThkEkA4OGFmOGMyMTM4NGZhNTE4NjdlYzgzNTQwYjhk
              ZWFiNjRlNTE3NDgzN2U1NDk4NzEyYTNiMTAzYjNlNDY0NmM2GLAJIAAqBnBpbG90MjCAjBUUDBMIBBMKIDk3ZWE4
              OGIwNjI5YWVhMzRhODlkODExMzgwOTc0MjEzEAAaBndvcmtlciIFcXVldWUUEwogYTE0NTdlYjk1NzAzZmNmZjE4
              OWQ0NDAxNDhmMmNhZGMQABoGcGlsb3QxIgAUFBsIAhIgNGFmYjA0ZTczNmZkNWI2YWJlZWVkZDE3MjY4Yjg4M2Yc
              IwgCEiBhMTQ1N2ViOTU3MDNmY2ZmMTg5ZDQ0MDE0OGYyY2FkYxiAxgokDA==
              """);

  @TempDir Path directory;

  private Path writeBytes(byte[] bytes) throws IOException {
    return Files.write(directory.resolve("roster"), bytes);
  }

  @Test
  void format1IsMigratedWithAllItsContents() throws IOException {
    String pilotSerial = "a1457eb95703fcff189d440148f2cadc";
    var expected =
        new MembershipRegistry.Contents(
            List.of(
                new MembershipRegistry.JoinTokenRecord(
                    "d8ffe876",
                    "60c8d554c6ba8097b62b2c044bf4dafcd3c18b06f20963fa1ab708df42175fb1",
                    3600,
                    true,
                    "",
                    0),
                new MembershipRegistry.JoinTokenRecord(
                    "24150a8d",
                    "88af8c21384fa51867ec83540b8deab64e5174837e5498712a3b103b3e4646c6",
                    600,
                    false,
                    "pilot2",
                    172_800)),
            List.of(
                new CertificateIdentity(
                    "97ea88b0629aea34a89d811380974213", false, "worker", "queue"),
                new CertificateIdentity(pilotSerial, false, "pilot1", "")),
            List.of("4afb04e736fd5b6abeeedd17268b883f"),
            Map.of(pilotSerial, 86_400L));
    Path file = writeBytes(FORMAT_1);
    assertThat(RegistryFile.readFile(file)).isEqualTo(expected);
    assertThat(RegistryProto.RegistryFile.parseFrom(Files.readAllBytes(file)).getFormatVersion())
        .isEqualTo(2);
    assertThat(RegistryFile.readFile(file)).isEqualTo(expected);
  }

  @Test
  void aTruncatedFormat1FileIsRejectedAndNotOverwritten() throws IOException {
    for (int length = 0; length < FORMAT_1.length; length++) {
      Path file = writeBytes(Arrays.copyOf(FORMAT_1, length));
      assertThatIOException()
          .isThrownBy(() -> RegistryFile.readFile(file))
          .withMessageStartingWith(file + " is corrupt");
      assertThat(file).hasSize(length);
    }
  }

  @Test
  void aLaterFormatIsRejected() throws IOException {
    Path file =
        writeBytes(
            RegistryProto.RegistryFile.newBuilder().setFormatVersion(3).build().toByteArray());
    assertThatIOException()
        .isThrownBy(() -> RegistryFile.readFile(file))
        .withMessageContaining("has format 3");
  }
}
