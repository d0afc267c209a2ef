package kuntur.cli.jobs;

import kuntur.pool.JobAction;
import kuntur.pool.JobId;

/**
 * HTCondor's output messages for a job action.
 *
 * @param wrongStatusText describes a job to whose status the action does not apply
 * @param alreadyDoneText describes a job that was already in the target state
 */
record JobActionMessages(
    String programName,
    String verb,
    String successText,
    String wrongStatusText,
    String alreadyDoneText,
    String summary) {
  static JobActionMessages of(JobAction action) {
    String vacateSummary = "Sends running jobs back to the queue.";
    String removeSummary = "Removes jobs from the queue, and stops those that run.";
    return switch (action) {
      case HOLD ->
          new JobActionMessages(
              "condor_hold",
              "hold",
              "held",
              "has ended and cannot be held",
              "held",
              "Keeps jobs from running, and stops those that run, until they are released.");
      case RELEASE ->
          new JobActionMessages(
              "condor_release",
              "release",
              "released",
              "not held to be released",
              "released",
              "Lets held jobs run again.");
      case REMOVE ->
          new JobActionMessages(
              "condor_rm",
              "remove",
              "marked for removal",
              "cannot be removed",
              "marked for removal",
              removeSummary);
      case FORCE_REMOVE ->
          new JobActionMessages(
              "condor_rm",
              "force removal of",
              "removed locally (remote state unknown)",
              "not in `X' state to be forcibly removed",
              "marked for forced removal",
              removeSummary);
      case VACATE ->
          new JobActionMessages(
              "condor_vacate_job",
              "vacate",
              "vacated",
              "not running to be vacated",
              "vacated",
              vacateSummary);
      case VACATE_FAST ->
          new JobActionMessages(
              "condor_vacate_job",
              "fast-vacate",
              "fast-vacated",
              "not running to be fast-vacated",
              "vacated",
              vacateSummary);
      case SUSPEND ->
          new JobActionMessages(
              "condor_suspend",
              "suspend",
              "suspended",
              "not running to be suspended",
              "suspended",
              "Pauses running jobs where they are.");
      case CONTINUE ->
          new JobActionMessages(
              "condor_continue",
              "continue",
              "continued",
              "not running to be continued",
              "running",
              "Resumes suspended jobs.");
    };
  }

  String formatOutcome(JobId job, JobAction.Outcome outcome) {
    return switch (outcome) {
      case DONE -> "Job " + job + " " + successText;
      case NOT_FOUND -> "Job " + job + " not found";
      case WRONG_STATUS -> "Job " + job + " " + wrongStatusText;
      case ALREADY_DONE -> "Job " + job + " already " + alreadyDoneText;
      case DENIED -> "Permission denied to " + verb + " job " + job;
    };
  }
}
