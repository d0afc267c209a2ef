package kuntur.config.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import kuntur.classad.V2ArgumentSyntax;
import kuntur.config.ArgumentList;
import kuntur.config.EnvironmentSyntax;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class ArgumentAndEnvironmentSyntaxTest {
  @Property(seed = "1")
  void argumentsRoundTripThroughV2Syntax(
      @ForAll @Size(max = 5)
          List<@Chars({'a', ' ', '\t', '\'', '"', '\\'}) @StringLength(max = 6) String> arguments) {
    String joined = V2ArgumentSyntax.join(arguments);
    assertThat(ArgumentList.splitV2(joined)).isEqualTo(arguments);
    assertThat(ArgumentList.parse('"' + joined.replace("\"", "\"\"") + '"').arguments())
        .isEqualTo(arguments);
  }

  @Property(seed = "2")
  void variablesRoundTripThroughV2Syntax(
      @ForAll @AlphaChars @StringLength(min = 1, max = 4) String name,
      @ForAll @Chars({'a', ' ', '=', ';', '\'', '"'}) @StringLength(max = 8) String value) {
    Map<String, String> variables = Map.of(name, value, "_other", value);
    assertThat(EnvironmentSyntax.splitV2(EnvironmentSyntax.joinV2(variables))).isEqualTo(variables);
  }

  @Property(seed = "3")
  void wildcardsMatchLikeEquivalentRegex(
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 5) String pattern,
      @ForAll @Chars({'a', 'B'}) @StringLength(max = 5) String name) {
    assertThat(DelimitedLists.matchesWildcard(pattern, name))
        .isEqualTo(name.matches("(?i)" + pattern.replace("*", ".*")));
  }
}
