package kuntur.config.knobs;

import java.util.Locale;

/** Writes the reference page, {@code docs/knobs.md}, from the table. */
public final class KnobReference {
  private static final String HEADER =
      """
      # Knobs

      This page is generated from `libraries/config/src/main/resources/kuntur/config/knobs/knobs.tsv`: after
      editing that, run `dist/bin/condor_config_val -reference > docs/knobs.md`.
      [Configuration](configuration.md) describes the language.

      A `*` in a name stands for any text. The column Effect says what setting the knob does:

      | Effect | Meaning |
      |---|---|
      | acts | It takes effect. |
      | bound | It limits a delay, and Kuntur reacts at once. |
      | macro | Other knobs are built from it. |
      | none | It is listed as ignored when the pool starts, as is any name not on this page. |
      | stops if ... | It is not enforced, so in the case given the pool refuses to start. |
      """;

  private KnobReference() {}

  public static String renderMarkdown() {
    StringBuilder page = new StringBuilder(HEADER);
    String section = "";
    for (Knob knob : KnobTable.getAll()) {
      if (!knob.section().equals(section)) {
        section = knob.section();
        page.append("\n## ").append(section).append("\n\n");
        page.append("| Knob | Type | Effect | Default | Meaning |\n|---|---|---|---|---|\n");
      }
      String defaultValue = knob.defaultValue().replace("|", "\\|");
      page.append(
          "| `%s` | %s | %s | %s | %s |\n"
              .formatted(
                  knob.name(),
                  knob.type().name().toLowerCase(Locale.ROOT),
                  describeEffect(knob.support()),
                  defaultValue.isEmpty() ? "" : "`" + defaultValue + "`",
                  knob.description()));
    }
    return page.toString();
  }

  private static String describeEffect(Knob.KnobSupport support) {
    return switch (support) {
      case ACTS -> "acts";
      case BOUND -> "bound";
      case MACRO -> "macro";
      case IGNORED -> "none";
      case GUARDS_IF_SET -> "stops if set, unless false";
      case GUARDS_IF_FALSE -> "stops if false";
      case METHODS -> "stops if the owner has none of them";
    };
  }
}
