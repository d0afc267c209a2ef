package kuntur.config.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrintfFormatTest {
  private static PrintfFormat parse(String format) {
    return PrintfFormat.parse(format).orElseThrow();
  }

  @Test
  void valuesAreFormattedAsInC() {
    assertThat(parse("%%a%+05ld%%").formatInteger(42)).isEqualTo("%a+0042%");
    assertThat(parse("a%#Xb").formatInteger(255)).isEqualTo("a0XFFb");
    assertThat(parse("[%-7.2f]").formatReal(1.5)).isEqualTo("[1.50   ]");
    assertThat(parse("%4.2s\n").formatText("éa")).isEqualTo("  é\n");
  }

  @Test
  void aConversionIsOptionalButMustBeComplete() {
    assertThat(parse("100%%").conversion()).isEqualTo(PrintfFormat.NO_CONVERSION);
    assertThat(PrintfFormat.parse("100%")).isEmpty();
    assertThat(PrintfFormat.parse("%99999999999d")).isEmpty();
  }
}
