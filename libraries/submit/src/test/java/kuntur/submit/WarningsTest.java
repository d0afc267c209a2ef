package kuntur.submit;

import static kuntur.submit.TestSubmissions.expand;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WarningsTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          +testType = "$$([TEST_TYPE])" | requirements = TARGET.TEST_TYPE == testType | queue => write stick_to = TEST_TYPE
          requirements = Site == "$$(Site)" | queue => as TARGET.Site
          +Class = "IO" | requirements = Class == "IO" | queue => write TARGET.Class
          +Memory = 4 | requirements = Memory > 2 | queue => write TARGET.Memory
          requirements = TARGET.Memroy > 2 | queue => did you mean Memory?
          transfer_input_files = $(Process).absent | queue 50 => create it before
          machine_count = 2 | queue => universe = parallel
          copy_to_spool = true | queue => does not act on copy_to_spool
          notification = Complete | notify_user = a@b | queue 3 => no mail is sent
          encrypt_input_files = a | queue => may never start
          want_job_networking = false | queue => can reach the network
          arguments = $(a) $(b) | queue a, b from ( | 1;2 | ) => sep=;
          arguments = $(a) $(b) | queue a, b from ( | 1,2, | ) => this comma stays
          arguments = $(a) $(b) | queue a, b from ( | 1,2 | , | ) => holds no item
          """)
  void reportsExactlyOneWarning(String lines, String expectedText) {
    assertThat(expand(lines).warnings())
        .map(Diagnostic::toString)
        .singleElement()
        .asString()
        .contains(expectedText);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "+Class = \"IO\" | requirements = TARGET.Class == Class | queue",
        "+Where = \"$$(Name)\" | +Copy = RequestMemory | requirements = HasScratch | queue",
        "request_cpus = 1 | if true | request_cpus = 2 | endif | queue",
        "notification = Never | notify_user = a@b | stream_input = False | core_size = 0 | queue",
        "requirements = a | requirements = $(requirements) && b | queue",
        "arguments = \"-m 'issue # 3'\" | +projectname = | queue",
        "arguments = $(JOB) $(extra:) | request_tpus = 1 | queue"
      })
  void reportsNothingForCorrectDescription(String lines) {
    assertThat(expand(lines).warnings()).isEmpty();
  }

  @Test
  void misspelledCommandIsReportedWhenJobCreationFails() {
    Submission submission =
        Submission.ofText("executible = a\nqueue", Config.of(""), Map.of(), Path.of(""));
    assertThatThrownBy(submission::validate).hasMessageContaining("no executable");
    assertThat(submission.getWarnings())
        .map(Diagnostic::fix)
        .containsExactly("did you mean executable?");
  }
}
