package kuntur.cli.lint;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;

/**
 * Detects whether a file is a DAG file, a submit file or a configuration file. The last two share a
 * syntax.
 */
public final class LintFileType {
  private static final Pattern SUBMIT_NAME = Pattern.compile("\\.(sub|submit|jdl|job)$");
  private static final Pattern CONFIG_NAME = Pattern.compile("condor_config|\\.conf(ig)?$");
  private static final Pattern SUBMIT_LINE =
      Pattern.compile("(?im)^[ \t]*(queue([ \t]|$)|(executable|universe|arguments)[ \t]*=)");

  private static final Pattern DAG_LINE =
      Pattern.compile("(?i)(JOB|SPLICE|SUBDAG|FINAL|SERVICE|SUBMIT-DESCRIPTION)[ \\t]+[^\\s=:].*");
  private static final int MAX_INSPECTED_BYTES = 1 << 16;

  private LintFileType() {}

  /**
   * Decides by the file's name if possible, and otherwise by whether a node declaration precedes
   * the first assignment.
   */
  public static boolean isDag(Path file) {
    String name = file.toString();
    if (name.endsWith(".dag") || SUBMIT_NAME.matcher(name).find() || !Files.isRegularFile(file)) {
      return name.endsWith(".dag");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Bytes.stripByteOrderMark(Bytes.decode(in.readNBytes(MAX_INSPECTED_BYTES)))
          .lines()
          .map(String::strip)
          .takeWhile(line -> !line.matches("[+\\w.]+\\s*@?=.*"))
          .anyMatch(line -> DAG_LINE.matcher(line).matches());
    } catch (IOException _) {
      return false; // The caller's own read of the file will report the error.
    }
  }

  /**
   * Decides by {@code name} if possible, and otherwise by lines that occur only in submit files.
   */
  static boolean isSubmitFile(String name, String text) {
    return SUBMIT_NAME.matcher(name).find()
        || (!CONFIG_NAME.matcher(name).find()
            && SUBMIT_LINE.matcher(Bytes.stripByteOrderMark(text)).find());
  }
}
