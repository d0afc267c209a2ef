package kuntur.cli.pool;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.server.store.Backup;
import kuntur.server.store.Restore;
import kuntur.server.store.StoreCopier;

/** Copies the queue's and the manager's state. */
public final class StoreCommand implements CliCommand {
  private boolean shouldReplace;
  private boolean replacesKeys;
  private OptionalInt nextCluster = OptionalInt.empty();

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "kuntur store copy [-replace] FROM TO | backup DIRECTORY | restore [OPTIONS] DIRECTORY",
                "copy moves a stopped pool between sqlite, in SPOOL, and postgresql, at STORE_URL. backup writes a live pool's state, spooled files and keys into a new directory, and restore installs them for a stopped pool.")
            .flag("r|eplace", "overwrite an existing store", () -> shouldReplace = true)
            .flag(
                "o|verwrite-keys",
                "restore: also overwrite existing keys and tokens, which undoes later revocations",
                () -> replacesKeys = true)
            .option(
                "n|ext-cluster",
                "N",
                "restore: continue at cluster id N, which must be above every id that was used",
                values -> nextCluster = OptionalInt.of(values.nextInt()));
    List<String> operands = parser.parse(arguments);
    Config config = Config.load(context.env(), context.workingDirectory()).forSubsystem("MASTER");
    StoreCopier copies = new StoreCopier(config);
    if (operands.size() == 2 && operands.getFirst().equals("restore")) {
      restore(context, config, context.resolvePath(operands.getLast()));
    } else if (replacesKeys || nextCluster.isPresent()) {
      throw parser.createUsageError(
          "-overwrite-keys and -next-cluster apply only to restore DIRECTORY");
    } else if (operands.equals(List.of("copy", "sqlite", "postgresql"))) {
      printCopiedCounts(
          context,
          copies.copyToPostgres(shouldReplace),
          "PostgreSQL. Start the pool with: kuntur up");
    } else if (operands.equals(List.of("copy", "postgresql", "sqlite"))) {
      printCopiedCounts(
          context,
          copies.copyToSqlite(shouldReplace),
          "SQLite. Remove STORE_URL, and start the pool with: kuntur up");
    } else if (operands.size() == 2 && operands.getFirst().equals("backup") && !shouldReplace) {
      Path directory = context.resolvePath(operands.getLast());
      printCopiedCounts(context, new Backup(config, directory).write(), directory.toString());
    } else {
      throw parser.createUsageError(
          "give copy sqlite postgresql, copy postgresql sqlite, backup DIRECTORY or restore DIRECTORY");
    }
    return 0;
  }

  private void restore(CommandContext context, Config config, Path backup) throws IOException {
    Restore.Report printCopiedCounts =
        new Restore(config, backup, new Restore.Options(shouldReplace, replacesKeys, nextCluster))
            .run();
    context.println(
        "Restored %s. The next cluster id is %d."
            .formatted(backup, printCopiedCounts.nextCluster()));
    printCopiedCounts
        .replacedDirectory()
        .ifPresent(directory -> context.println("The replaced files are in " + directory));
    for (Path secret : printCopiedCounts.keptSecrets()) {
      context.println("Kept the existing " + secret);
    }
    if (!printCopiedCounts.keptSecrets().isEmpty()) {
      context.println(
          "To use the backup's keys and tokens instead, restore with -replace -overwrite-keys.");
    }
    context.println("Start the pool with: kuntur up");
  }

  private static void printCopiedCounts(
      CommandContext context, Map<String, Long> rowCounts, String destination) {
    context.println(
        "Copied %d jobs, %d history records and %d of the manager's records to %s"
            .formatted(
                rowCounts.getOrDefault("jobs", 0L),
                rowCounts.getOrDefault("history", 0L),
                rowCounts.getOrDefault("records", 0L),
                destination));
  }
}
