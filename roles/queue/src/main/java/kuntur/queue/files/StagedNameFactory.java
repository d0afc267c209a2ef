package kuntur.queue.files;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import kuntur.classad.Bytes;
import kuntur.os.PathParts;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.StagedNames;

/**
 * Names the staged files of one queue process: {@code .kuntur-QUEUE-EPOCH-DIGEST}. The digest
 * covers the attempt and its delivery retry, so no late rename can publish another transfer's
 * partial file. The epoch identifies what a crash has left, which the first transfer into a
 * directory deletes.
 */
final class StagedNameFactory {
  private static final int MAX_SWEPT_DIRECTORY_COUNT = 50_000;

  private final String queuePrefix;
  private final Pattern epochPattern;
  private final long epoch;
  private final Set<String> committedNames;
  private final Set<String> sweptDirectories = ConcurrentHashMap.newKeySet();

  /**
   * @param queueKey differs between all queues that may write to one directory
   * @param committed the files of earlier epochs that are still to be published
   */
  StagedNameFactory(String queueKey, long epoch, List<StagedFile> committed) {
    queuePrefix = ".kuntur-" + Integer.toHexString(queueKey.hashCode()) + "-";
    epochPattern = Pattern.compile(Pattern.quote(queuePrefix) + "(\\d{1,18})-[-0-9a-f]{36}$");
    this.epoch = epoch;
    committedNames =
        committed.stream()
            .map(file -> PathParts.of(file.path()).name())
            .collect(Collectors.toSet());
  }

  StagedNames forTransfer(String owner, String attempt, long retryCount) {
    return new StagedNames() {
      @Override
      public String createName(String key) {
        return format(attempt, retryCount, key);
      }

      @Override
      public List<String> listSuperseded(String key) {
        return retryCount == 0 ? List.of() : List.of(format(attempt, retryCount - 1, key));
      }

      @Override
      public boolean beginSweep(String directory) {
        if (sweptDirectories.size() > MAX_SWEPT_DIRECTORY_COUNT) {
          sweptDirectories.clear();
        }
        return epoch > 1 && sweptDirectories.add(owner + ":" + directory);
      }

      @Override
      public boolean isAbandoned(String path) {
        Matcher name = epochPattern.matcher(path);
        return name.find()
            && Long.parseLong(name.group(1)) < epoch
            && !committedNames.contains(PathParts.of(path).name());
      }
    };
  }

  private String format(String attempt, long retryCount, String key) {
    UUID digest = UUID.nameUUIDFromBytes(Bytes.encode(attempt + "/" + retryCount + "/" + key));
    return queuePrefix + epoch + "-" + digest;
  }
}
