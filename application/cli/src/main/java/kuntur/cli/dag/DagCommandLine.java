package kuntur.cli.dag;

import kuntur.cli.framework.OptionParser;
import kuntur.dag.launch.DagOptions;

/** The options that {@code condor_submit_dag} and {@code condor_dagman} share. */
final class DagCommandLine {
  private DagCommandLine() {}

  static OptionParser declareOptions(OptionParser parser, DagOptions dagOptions) {
    for (DagOptions.Option option : DagOptions.Option.values()) {
      parser.option(
          option.namePatterns,
          option.valueName,
          option.help,
          cursor -> dagOptions.set(option, option.valueName.isEmpty() ? "" : cursor.next()));
    }
    return parser.ignoreCase();
  }
}
