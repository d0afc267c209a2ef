# Sets kuntur_jdk to the home directory of a Java 25 or later that contains the program named by $1, or exits.
kuntur_find_jdk() {
  kuntur_java_on_path=$(readlink -f "$(command -v java)" 2>/dev/null) || true
  for kuntur_jdk in "${JAVA_HOME:-}" "${kuntur_java_on_path%/bin/java}" /usr/lib/jvm/* /usr/java/* /opt/* \
    /opt/java/* /usr/local/* "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${HOME:-}"/*jdk*; do
    if [ -x "$kuntur_jdk/bin/$1" ] &&
      grep -Eqs '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$kuntur_jdk/release"; then
      return
    fi
  done
  echo "kuntur: no JDK 25 found: install one (https://adoptium.net), or set JAVA_HOME to its directory" >&2
  exit 1
}
