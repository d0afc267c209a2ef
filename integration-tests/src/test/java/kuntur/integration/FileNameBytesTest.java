package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Directories and programs whose names are not UTF-8. */
class FileNameBytesTest extends AbstractSandboxJobTest {
  @Test
  void aWorkflowAndASpooledJobRunInSuchADirectory() throws IOException {
    startPool("");
    pool.writeScript(
        "user.sh",
        """
        set -e
        PATH=${1%/*}:$PATH
        name=$(printf 'x\\351\\377')
        mkdir "$name.d" && cd "$name.d"
        printf '#!/bin/sh\\necho ran\\n' > "$name" && chmod +x "$name"
        printf 'executable = %s\\noutput = out\\nlog = log\\nqueue\\n' "$name" > "$name.sub"
        printf 'JOB A %s.sub\\nSCRIPT POST A ./%s\\n' "$name" "$name" > a.dag
        kuntur run a.dag > /dev/null
        cat out && rm out log
        job=$(condor_submit -spool -terse "$name.sub")
        condor_wait log > /dev/null
        condor_transfer_data "${job%% *}" > /dev/null
        cat out
        """);
    ProcessBuilder script = pool.createCommand("kuntur");
    script.command().addFirst("./user.sh");
    script.command().addFirst("/bin/sh");
    assertThat(CommandResult.of(script).assertSuccess()).isEqualTo("ran\nran\n");
  }
}
