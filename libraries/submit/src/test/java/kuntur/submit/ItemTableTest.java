package kuntur.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kuntur.config.DiagnosticException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ItemTableTest {
  @TempDir Path directory;

  private Expansion expandTable(String statement, String text) throws IOException {
    Files.writeString(directory.resolve("t.csv"), text);
    return TestSubmissions.of("description = <$(a)><$(b)> | " + statement + " t.csv", "", directory)
        .expand(1);
  }

  private List<String> readItems(String statement, String text) throws IOException {
    return expandTable(statement, text).jobs().stream()
        .map(job -> job.getString("JobDescription", ""))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b\n\"x, y\",007\n,2\n",
        "\uFEFF\"A\",\"B\"\r\n\"x, y\",\"007\"\r\n\"\",\"2\"",
        "a;b\rx, y;007\r;2\r",
        "a\tb\n\"x, y\"\t007\n\t\"2\"\n",
        "sep=|\na|b\nx, y|007\n|2\n",
        "\n,,\na , b,\n \"x, y\" , 007,\n  \n,,\n,2,\n,,\n\n",
        "\"\",b,a,Other column\n0,007,\"x, y\",z\n1,2\n"
      })
  void spreadsheetDialectsGiveTheSameItems(String text) throws IOException {
    assertThat(readItems("queue from table", text)).containsExactly("<x, y><007>", "<><2>");
  }

  @Test
  void cellTextIsNotInterpreted() throws IOException {
    assertThat(
            readItems(
                "queue from table", "a,b\r\n\"1\r\n\r\n\"\"2\"\"\",C:\\\r\n#$(b),5\" $ENV(X)"))
        .containsExactly("<1\n\n\"2\"><C:\\>", "<#$(b)><5\" $ENV(X)>");
  }

  @Test
  void optionsSelectTheHeaderAndTheSeparator() throws IOException {
    assertThat(readItems("queue from table(header=2)", "My title\n\n;\na;b\n1,5;2\n"))
        .containsExactly("<1,5><2>");
    assertThat(readItems("queue a, b from table(csv)", "x;y\n")).containsExactly("<x><y>");
    assertThat(readItems("queue a, b from table(csv, sep=comma)", "x;1,5\n"))
        .containsExactly("<x;1><5>");
    assertThat(readItems("queue from table(trim=false)", "a, b\n x,y \n"))
        .containsExactly("< x><y >");
    assertThat(readItems("queue from table(standard, header=0)", "a b\nx y z\n"))
        .containsExactly("<x><y z>");
    assertThat(readItems("queue from [:-1] table", "a,b\nx,1\ny,2\nTotal,3\n")).hasSize(2);
  }

  @Test
  void aPlainItemFileMayHaveCrlfAndAByteOrderMark() throws IOException {
    assertThat(readItems("queue a, b from", "\uFEFFx, 1\r\ny, 2\r\n\r\n"))
        .containsExactly("<x><1>", "<y><2>");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          table => a,b/1,2/x,y,z => t.csv:3: the value "z" in column 3 has no heading on line 1
          table => Title/a,b/1,2 => t.csv:2: the value "b" in column 2 has no heading on line 1
          table => a,A/1,2 => t.csv:1: two columns have the heading "A"
          table => a,b (kg)/1,2 => t.csv:1: the heading "b (kg)" is not
          table => a,b/"1/1",2//"x,3/4,5 => t.csv:5: this row is not valid CSV
          table => a,b/"x" y,3 => t.csv:2: this row is not valid CSV
          table => a,b/x,1/y,2/Total,3 => t.csv:4: this is a totals row
          table(csv) => x;1,5 => t.csv:1: the separator is ambiguous
          table(header=3) => a,b/1,2 => header=3 is past
          """)
  void ambiguousTablesAreRejected(String source, String text, String expectedMessage) {
    assertThatThrownBy(() -> expandTable("queue a, b from " + source, text.replace('/', '\n')))
        .isInstanceOf(DiagnosticException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void aRowOfUnitsIsReported() throws IOException {
    assertThat(expandTable("queue from table", "a,b\n,kg\nx,1\ny,2\n").warnings())
        .singleElement()
        .asString()
        .contains("t.csv:2", "units");
  }
}
