package kuntur.submit.job;

import java.util.List;
import java.util.Locale;
import kuntur.config.ConstantParser;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;

/** A command that maps to one attribute, independently of all other commands. */
record SimpleCommandMapping(Command command) implements JobBuildStep {
  /** Linux's signals, from number 1. */
  private static final String SIGNAL_NAMES =
      "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP"
          + " TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

  @Override
  public void run(JobBuildContext job) {
    String text = job.getCommandText(command);
    if (text == null) {
      return;
    }
    String attribute = command.getAttribute();
    switch (command.getValueType()) {
      case EXPRESSION -> job.setAttribute(attribute, job.parseExpression(command, text));
      case STRING -> job.setAttribute(attribute, text);
      case UNQUOTED -> job.setAttribute(attribute, MacroCharacterClasses.unquote(text));
      case LIST -> job.setAttribute(attribute, String.join(",", DelimitedLists.split(text)));
      case BOOLEAN -> job.setAttribute(attribute, job.parseBoolean(command, text));
      case INTEGER -> job.setAttribute(attribute, job.parseInteger(command, text));
      case COUNT -> job.setAttribute(attribute, parseCount(job, text));
      case SIGNAL -> job.setAttribute(attribute, parseSignal(job, text));
      case PATH -> job.setAttribute(attribute, resolvePath(job, text));
      case UNSUPPORTED ->
          job.addWarning(command, "Kuntur does not act on " + command, "remove the line");
      case DEDICATED_RULE ->
          throw new IllegalArgumentException(command + " is handled by a JobBuildRule");
    }
  }

  private String resolvePath(JobBuildContext job, String text) {
    if (command == Command.LOG) {
      JobPaths.checkOutput(job, command, text);
    }
    return job.resolveAgainstIwd(text);
  }

  private long parseCount(JobBuildContext job, String text) {
    long count = job.parseInteger(command, text);
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw job.createInvalidValueException(
          command, text, "write a number from 0 to " + Integer.MAX_VALUE);
    }
    return count;
  }

  private String parseSignal(JobBuildContext job, String text) {
    List<String> names = DelimitedLists.split(SIGNAL_NAMES);
    String name = text.toUpperCase(Locale.ROOT);
    long number = ConstantParser.isDigits(text) ? Long.parseLong(text) : 0;
    if (number >= 1 && number <= names.size()) {
      return "SIG" + names.get((int) number - 1);
    }
    if (!name.startsWith("SIG") || !names.contains(name.substring("SIG".length()))) {
      throw job.createInvalidValueException(
          command, text, "write a signal's number, or a name such as SIGTERM");
    }
    return name;
  }
}
