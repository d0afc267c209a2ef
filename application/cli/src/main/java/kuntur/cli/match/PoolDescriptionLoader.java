package kuntur.cli.match;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;

/** Loads slot and job descriptions from files. */
public final class PoolDescriptionLoader {
  private static final int MAX_INSPECTED_BYTES = 1 << 20;

  /** A file of job ads has a {@code ProcId} attribute, in any ad format, and no queue statement. */
  private static final Pattern JOB_ID = Pattern.compile("(?im)^\\W*(a n=\")?ProcId\"?\\s*[=:>]");

  private static final Pattern QUEUE_STATEMENT =
      Pattern.compile("(?im)^\\s*queue(\\s*$|\\s+[^=\\s])");

  private PoolDescriptionLoader() {}

  public static List<ClassAd> readSlots(CommandContext context, String file) throws IOException {
    List<ClassAd> slots = AdReader.readAll(context.resolvePath(file));
    Set<String> names = new HashSet<>();
    for (ClassAd slot : slots) {
      String name = slot.getString(CommonAttributes.NAME, "");
      if (name.isEmpty() || !names.add(name)) {
        String cause = name.isEmpty() ? "has no Name" : "has the Name of an earlier one, " + name;
        throw new CommandException(
            "%s: ad %d %s. Each slot needs its own, as in condor_status -long"
                .formatted(file, names.size() + 1, cause));
      }
    }
    return slots;
  }

  /** Returns true for a file of job ads, and false for a submit file. */
  public static boolean containsJobAds(CommandContext context, String file) throws IOException {
    String prefix;
    try (InputStream in = Files.newInputStream(context.resolvePath(file))) {
      prefix = new String(in.readNBytes(MAX_INSPECTED_BYTES), UTF_8);
    }
    return prefix.isBlank()
        || (JOB_ID.matcher(prefix).find() && !QUEUE_STATEMENT.matcher(prefix).find());
  }
}
