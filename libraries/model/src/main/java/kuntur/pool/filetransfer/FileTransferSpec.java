package kuntur.pool.filetransfer;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.GangAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.LenientUrls;
import kuntur.pool.NameLists;
import kuntur.pool.Universe;

/**
 * The file transfer settings in a job's ad. Both ends of a transfer read them through this class.
 */
public record FileTransferSpec(ClassAd job) {
  public static final String STDIN = "_condor_stdin";
  public static final String STDOUT = "_condor_stdout";
  public static final String STDERR = "_condor_stderr";
  public static final String NULL_DEVICE = "/dev/null";

  /** A transfer of more bytes than this waits for a transfer permit. */
  public static final long LARGE_TRANSFER_BYTES = 16 << 20;

  /**
   * EFBIG: the errno that reports a file as missing because the job has exceeded its transfer
   * limit.
   */
  public static final int LIMIT_EXCEEDED_ERRNO = 27;

  /** Starts the cause of a missing output that exists, but could not be uploaded to its URL. */
  public static final String UPLOAD_FAILURE_PREFIX = "to ";

  public Path getIwd() {
    return FileNames.toPath(job.getString(JobAttributes.IWD, "/"));
  }

  /** Returns the absolute form of a path in the job's ad. */
  public String resolvePath(String path) {
    String iwd = job.getString(JobAttributes.IWD, "/");
    return path.startsWith("/") ? path : iwd + (iwd.endsWith("/") ? "" : "/") + path;
  }

  /**
   * Returns whether files are transferred for a run on {@code slot}, rather than used on a shared
   * file system.
   */
  public boolean usesFileTransfer(ClassAd slot) {
    if (Universe.of(job).isLocal()) {
      return false;
    }
    return switch (job.getString(JobAttributes.SHOULD_TRANSFER_FILES, "IF_NEEDED")
        .toUpperCase(Locale.ROOT)) {
      case "YES" -> true;
      case "NO" -> false;
      default ->
          !job.getString(CommonAttributes.FILE_SYSTEM_DOMAIN, "")
                  .equalsIgnoreCase(slot.getString(CommonAttributes.FILE_SYSTEM_DOMAIN, ""))
              || requiresFileTransfer();
    };
  }

  /** Returns whether the job uses a feature that a shared file system cannot provide. */
  private boolean requiresFileTransfer() {
    return isSpooled()
        || requestsContainer()
        || !getUrlInputs().isEmpty()
        || hasUrlOutputs()
        || job.has(JobAttributes.OUTPUT_DESTINATION)
        || !getRemaps().isEmpty();
  }

  public boolean requestsContainer() {
    return job.has(JobAttributes.CONTAINER_IMAGE) || job.has(JobAttributes.DOCKER_IMAGE);
  }

  /** Returns the inputs that are URLs, which the execute machine downloads itself. */
  public List<String> getUrlInputs() {
    List<String> urls = new ArrayList<>(getInputs());
    if (transfersExecutable()) {
      urls.add(getExecutable());
    }
    if (transfersStream(STDIN)) {
      urls.add(getStreamPath(STDIN).orElseThrow());
    }
    urls.removeIf(entry -> !isUrl(entry));
    return urls;
  }

  public boolean hasUrlOutputs() {
    return Stream.of(
            JobAttributes.OUTPUT_DESTINATION,
            JobAttributes.TRANSFER_OUTPUT_REMAPS,
            JobAttributes.OUT,
            JobAttributes.ERR)
        .anyMatch(name -> job.getString(name, "").contains("://"));
  }

  /** Returns whether the spool may contain inputs or a checkpoint of this job. */
  public boolean usesSpool() {
    return job.has(JobAttributes.SUCCESS_CHECKPOINT_EXIT_CODE)
        || job.has(JobAttributes.SUCCESS_CHECKPOINT_EXIT_SIGNAL)
        || job.has(JobAttributes.STAGE_IN_START)
        || job.getString(JobAttributes.WHEN_TO_TRANSFER_OUTPUT, "")
            .equalsIgnoreCase("ON_EXIT_OR_EVICT");
  }

  public boolean isSpooled() {
    return job.has(JobAttributes.STAGE_IN_FINISH);
  }

  public String getExecutable() {
    return job.getString(JobAttributes.CMD, "");
  }

  public boolean transfersExecutable() {
    return job.getBoolean(JobAttributes.TRANSFER_EXECUTABLE, true) && !getExecutable().isEmpty();
  }

  public List<String> getInputs() {
    return NameLists.getFileNames(
        job, hasUnlistedJavaFiles() ? JobAttributes.JAR_FILES : JobAttributes.TRANSFER_INPUT);
  }

  /**
   * Returns whether a java job's class and jars are absent from {@code TransferInput}, which lists
   * them only if the job has other inputs.
   */
  private boolean hasUnlistedJavaFiles() {
    return Universe.of(job) == Universe.JAVA && !job.has(JobAttributes.TRANSFER_INPUT);
  }

  /** The file that may hold a java job's main class, unless that is listed. */
  Optional<String> findUnlistedClassFile() {
    return DelimitedLists.split(
            job.getString(JobAttributes.ARGUMENTS, job.getString(JobAttributes.ARGS, "")), " ")
        .stream()
        .findFirst()
        .filter(mainClass ->
            hasUnlistedJavaFiles()
                && mainClass.matches("\\p{javaJavaIdentifierStart}[\\p{L}\\w$.]*"))
        .map(mainClass -> mainClass.replace('.', '/') + ".class");
  }

  /** The job's own transfer programs, by URL scheme. They are written {@code a,b = file; ...}. */
  public Map<String, String> getPlugins() {
    Map<String, String> plugins = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String entry :
        DelimitedLists.split(job.getString(JobAttributes.TRANSFER_PLUGINS, ""), ";")) {
      List<String> schemesAndFile = DelimitedLists.split(entry, "=");
      if (schemesAndFile.size() == 2) {
        DelimitedLists.split(schemesAndFile.getFirst(), ", ")
            .forEach(scheme -> plugins.put(scheme, schemesAndFile.getLast()));
      }
    }
    return plugins;
  }

  /**
   * Returns the declared outputs, or nothing if all new top-level files of the sandbox are
   * transferred.
   */
  public Optional<List<String>> getDeclaredOutputs() {
    return job.has(JobAttributes.TRANSFER_OUTPUT)
        ? Optional.of(NameLists.getFileNames(job, JobAttributes.TRANSFER_OUTPUT))
        : Optional.empty();
  }

  /**
   * Returns the path of {@link #STDIN}, {@link #STDOUT} or {@link #STDERR}, or nothing for the null
   * device.
   */
  public Optional<String> getStreamPath(String name) {
    String file = job.getString(getStreamAttribute(name), NULL_DEVICE);
    return file.isEmpty() || file.equals(NULL_DEVICE) ? Optional.empty() : Optional.of(file);
  }

  /** Returns whether the stream {@code name} is transferred, if the job uses file transfer. */
  public boolean transfersStream(String name) {
    return getStreamPath(name).isPresent()
        && job.getBoolean("Transfer" + getStreamAttribute(name), true);
  }

  /** Whether an output stream reaches its destination while the job runs. */
  public boolean isStreamed(String name) {
    return transfersStream(name) && job.getBoolean("Stream" + getStreamAttribute(name), false);
  }

  public boolean mergesStreams() {
    Optional<String> output = getStreamPath(STDOUT).map(this::toComparablePath);
    return output.isPresent() && output.equals(getStreamPath(STDERR).map(this::toComparablePath));
  }

  private String toComparablePath(String path) {
    return isUrl(path) ? path : normalizePath(resolvePath(path));
  }

  /** Removes the empty and "." components of a path, and with them a leading slash. */
  public static String normalizePath(String path) {
    StringJoiner components = new StringJoiner("/");
    for (String component : path.split("/", -1)) {
      if (!component.isEmpty() && !component.equals(".")) {
        components.add(component);
      }
    }
    return components.toString();
  }

  /**
   * Returns the name under which {@code entry} is received. It is empty for {@code directory/},
   * whose contents are transferred.
   */
  public String getTransferName(String entry) {
    if (job.getBoolean(JobAttributes.PRESERVE_RELATIVE_PATHS, false)
        && !isUrl(entry)
        && isConfined(entry)) {
      return normalizePath(entry);
    }
    String name = getBaseName(entry);
    return name.equals(".") || name.equals("..") ? "" : name;
  }

  /**
   * Parses {@code transfer_output_remaps}: {@code name = destination; ...}, where a backslash
   * escapes.
   */
  public Map<String, String> getRemaps() {
    String text = job.getString(JobAttributes.TRANSFER_OUTPUT_REMAPS, "");
    Map<String, String> remaps = new LinkedHashMap<>();
    StringBuilder token = new StringBuilder();
    String name = null;
    for (int i = 0; i <= text.length(); i++) {
      char c = i < text.length() ? text.charAt(i) : ';';
      if (c == '\\' && i + 1 < text.length()) {
        token.append(text.charAt(++i));
      } else if (c == ';' || (c == '=' && name == null)) {
        String value = token.toString().strip();
        if (name != null) {
          remaps.putIfAbsent(name, value);
        }
        name = c == '=' ? value : null;
        token.setLength(0);
      } else {
        token.append(c);
      }
    }
    return remaps;
  }

  /**
   * Returns the destination of the output {@code name}: a URL, or a path that may be relative to
   * {@code Iwd}.
   */
  public String getDestination(String name) {
    boolean isStream = name.equals(STDOUT) || name.equals(STDERR);
    String path = isStream ? getStreamPath(name).orElse(NULL_DEVICE) : name;
    Map<String, String> remaps = getRemaps();
    for (String prefix = path; !remaps.isEmpty() && !prefix.isEmpty(); ) {
      String target = remaps.get(prefix);
      if (target != null) {
        boolean isTargetDirectory = target.endsWith("/") && prefix.equals(path);
        return joinPath(
            target, isTargetDirectory ? getBaseName(path) : path.substring(prefix.length()));
      }
      prefix = prefix.substring(0, Math.max(0, prefix.lastIndexOf('/')));
    }
    String base = job.getString(JobAttributes.OUTPUT_DESTINATION, "");
    if (base.isEmpty() || (isStream && getStreamPath(name).isEmpty())) {
      return path;
    }
    return joinPath(base, (base.endsWith("/") ? "" : "/") + (isStream ? getBaseName(path) : path));
  }

  private static String joinPath(String path, String suffix) {
    return isUrl(path) ? LenientUrls.appendPath(path, suffix) : path + suffix;
  }

  /** The last part of a path or of a URL's path. */
  public static String getBaseName(String entry) {
    String path =
        isUrl(entry) && entry.contains("?") ? entry.substring(0, entry.indexOf('?')) : entry;
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public static boolean isUrl(String entry) {
    int end = entry.indexOf("://");
    return end > 0 && entry.indexOf('/') > end;
  }

  /** Returns whether {@code name} is one of Kuntur's temporary files, such as a staged output. */
  public static boolean isInternalFile(String name) {
    return name.startsWith(".kuntur-");
  }

  /** Whether a name stays inside the directory that it is resolved against. */
  public static boolean isConfined(String name) {
    return !name.isEmpty()
        && !name.startsWith("/")
        && name.indexOf(0) < 0
        && !("/" + name + "/").contains("/../");
  }

  private static String getStreamAttribute(String stream) {
    return switch (stream) {
      case STDIN -> "In";
      case STDOUT -> "Out";
      default -> "Err";
    };
  }

  /** Returns the local path of a completed job's output {@code name}, if that file exists. */
  public Optional<Path> findDeliveredFile(String name) {
    // A job that is held for one output has delivered the others. A parallel job's streams are node
    // 0's.
    boolean hasDelivered =
        JobStatus.of(job) == JobStatus.COMPLETED
            || (JobStatus.of(job) == JobStatus.HELD && job.has(JobAttributes.RETAINED_SANDBOX));
    return Optional.of(
            new FileTransferSpec(GangAttributes.createNodeAd(job, 0)).getDestination(name))
        .filter(path -> hasDelivered && !isUrl(path))
        .filter(_ -> !(name.equals(STDERR) && mergesStreams()))
        .map(path -> FileNames.toPath(resolvePath(path)))
        .filter(Files::isRegularFile);
  }
}
