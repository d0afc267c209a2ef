package kuntur.submit.job;

import java.util.OptionalLong;
import kuntur.submit.macro.Command;

/** Rules for CPU, memory and disk requests. The value {@code undefined} omits the request. */
final class ResourceRequestRules {
  static final String REQUEST_PREFIX = "request_";

  private ResourceRequestRules() {}

  /** Returns whether {@code key}, which is not a command, requests a site-defined resource. */
  static boolean isCustomRequest(String key) {
    if (!key.startsWith(REQUEST_PREFIX)) {
      return false;
    }
    String resource = key.substring(REQUEST_PREFIX.length());
    return switch (resource) {
      case "cpu", "gpu", "gpu_memory", "gpus_memory" -> false;
      default -> resource.length() > 1 && !resource.startsWith("_");
    };
  }

  static void applyCpus(JobBuildContext job) {
    applyCountRequest(job, Command.REQUEST_CPUS, "JOB_DEFAULT_REQUESTCPUS");
  }

  static void applyCountRequest(JobBuildContext job, Command command, String defaultKnob) {
    String text = getRequestText(job, command, defaultKnob);
    if (!text.isEmpty()) {
      job.setAttribute(command.getAttribute(), job.parseExpression(command, text));
    }
  }

  static void applyDisk(JobBuildContext job) {
    applySizeRequest(job, Command.REQUEST_DISK, "JOB_DEFAULT_REQUESTDISK", SizeParser.KIB);
  }

  static void applyMemory(JobBuildContext job) {
    if (applySizeRequest(
        job, Command.REQUEST_MEMORY, "JOB_DEFAULT_REQUESTMEMORY", SizeParser.MIB)) {
      EvictionTransform.applyMemoryRetry(job);
    }
  }

  /**
   * Sets a size, a list of increasing sizes or an expression. Returns whether it was a single size.
   */
  private static boolean applySizeRequest(
      JobBuildContext job, Command command, String defaultKnob, long unitBytes) {
    String text = getRequestText(job, command, defaultKnob);
    if (text.isEmpty()) {
      return false;
    }
    int commaIndex = text.indexOf(',');
    OptionalLong firstSize =
        SizeParser.parseRequest(
            job, command, commaIndex < 1 ? text : text.substring(0, commaIndex).trim(), unitBytes);
    if (firstSize.isEmpty()) {
      job.setAttribute(command.getAttribute(), job.parseExpression(command, text));
      return false;
    }
    job.setAttribute(command.getAttribute(), firstSize.getAsLong());
    if (commaIndex > 0 && commaIndex + 1 < text.length()) {
      new EvictionTransform(job, command, unitBytes)
          .applySizeList(command, text.substring(commaIndex + 1));
    }
    return commaIndex < 0;
  }

  private static String getRequestText(JobBuildContext job, Command command, String defaultKnob) {
    String text =
        job.hasAttribute(command.getAttribute())
            ? job.getCommandText(command)
            : job.getCommandText(command, defaultKnob);
    return text == null || text.equalsIgnoreCase("undefined") ? "" : text;
  }
}
