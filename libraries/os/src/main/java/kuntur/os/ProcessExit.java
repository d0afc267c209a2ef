package kuntur.os;

/**
 * A process's exit status, and the CPU time that it and its reaped children used.
 *
 * @param codeOrSignal the signal if {@code isSignaled}, else the exit code
 */
public record ProcessExit(
    boolean isSignaled, int codeOrSignal, double userSeconds, double systemSeconds) {
  public boolean isSuccess() {
    return !isSignaled && codeOrSignal == 0;
  }

  /** Returns text such as "exited with code 2". */
  public String describe() {
    return (isSignaled ? "was killed by signal " : "exited with code ") + codeOrSignal;
  }
}
