package kuntur.os;

/** A path, split before its last component. The parent of a bare name is ".". */
public record PathParts(String parent, String name) {
  public static PathParts of(String path) {
    int end = path.length();
    while (end > 1 && path.charAt(end - 1) == '/') {
      end--;
    }
    int slash = path.lastIndexOf('/', end - 1);
    String parent = slash < 0 ? "." : path.substring(0, Math.max(1, slash));
    return new PathParts(parent, slash + 1 < end ? path.substring(slash + 1, end) : ".");
  }
}
