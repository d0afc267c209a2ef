package kuntur.cedar.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import kuntur.config.Config;

/** A file in which a service publishes its address, version and platform. */
public record AddressFile(Path path) {
  public static AddressFile of(ServiceType service, Config config) {
    return new AddressFile(config.getPath(service + "_ADDRESS_FILE"));
  }

  private List<String> readLines() throws IOException {
    return Files.isReadable(path) ? Files.readAllLines(path, ISO_8859_1) : List.of();
  }

  public Optional<String> readAddress() throws IOException {
    return readLines().stream().findFirst();
  }

  public boolean isWrittenByHtCondor() throws IOException {
    return readLines().stream()
        .anyMatch(line -> line.startsWith("$CondorVersion") && !line.contains("Kuntur"));
  }
}
