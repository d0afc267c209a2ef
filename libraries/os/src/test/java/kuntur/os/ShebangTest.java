package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShebangTest {
  @TempDir Path directory;

  private String diagnoseScript(String script) throws IOException {
    return Shebang.diagnoseMissingInterpreter(
            Files.writeString(directory.resolve("script"), script), directory)
        .orElse("");
  }

  @Test
  void carriageReturnIsAnErrorOnlyInTheInterpreterName() throws IOException {
    assertThat(diagnoseScript("#!/bin/sh\r\ntrue\r\n")).contains("Windows line endings");
    assertThat(diagnoseScript("#!/bin/sh -e\r\ntrue\r\n")).isEmpty();
    assertThat(diagnoseScript("#!/absent/perl -w\r\n")).contains("names /absent/perl, which");
  }
}
