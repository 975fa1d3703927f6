/* A git.exe for Wine that has the host's git do the work, on the drive Z:, which is the host's /.
 *
 * A host program cannot use Wine's pipes, so the three streams go through files. */
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* Its arguments are the working directory, the stem of the three files, and those of `env`. */
#define SCRIPT "cd \"$0\" && s=$1 && shift && exec env -i PATH=\"$PATH\" \"$@\" <\"$s.0\" >\"$s.1\" 2>\"$s.2\""

typedef LONG(WINAPI *Spawn)(char *const arguments[], int wait);

static void require(int holds, const char *step) {
    if (holds) return;
    fprintf(stderr, "the bridge to git could not %s\n", step);
    exit(127);
}

/* The word in UTF-8. A path on Z:, alone or after `=`, becomes the host's path. */
static char *for_host(const wchar_t *word) {
    int size = WideCharToMultiByte(CP_UTF8, 0, word, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size);
    require(text && WideCharToMultiByte(CP_UTF8, 0, word, -1, text, size, NULL, NULL), "read a word");
    char *path = strstr(text, "Z:");
    if (path && (path == text || path[-1] == '=')) {
        memmove(path, path + 2, strlen(path + 2) + 1);
        while ((path = strchr(path, '\\'))) *path = '/';
    }
    return text;
}

static void pour(FILE *from, FILE *to) {
    char bytes[1 << 16];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, count, to);
    fclose(from);
    fclose(to);
}

/* A `D` in the mode removes the file when it is closed. */
static FILE *stream_file(const wchar_t *stem, int number, const wchar_t *mode) {
    wchar_t path[MAX_PATH];
    _snwprintf(path, MAX_PATH, L"%ls.%d", stem, number);
    FILE *file = _wfopen(path, mode);
    require(file != NULL, "open the file of a stream");
    return file;
}

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    Spawn spawn = (Spawn)(void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    require(spawn != NULL, "find Wine's way to start a host program");
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);

    wchar_t stem[MAX_PATH];
    _snwprintf(stem, MAX_PATH, L"%ls\\git-%lu", _wgetenv(L"TMP"), GetCurrentProcessId());
    pour(stdin, stream_file(stem, 0, L"wb"));

    int variable_count = 0;
    while (variables[variable_count]) variable_count++;
    char **words = calloc(count + variable_count + 8, sizeof *words), **next = words;
    require(words != NULL, "hold the arguments");
    *next++ = "sh";
    *next++ = "-c";
    *next++ = SCRIPT;
    *next++ = for_host(_wgetcwd(NULL, 0));
    *next++ = for_host(stem);
    for (; *variables; variables++) {
        if (!wcsncmp(*variables, L"GIT_", 4) || !wcsncmp(*variables, L"HOME=", 5)) {
            *next++ = for_host(*variables);
        }
    }
    *next++ = "git";
    int prints_path = 0;
    for (int at = 1; at < count; at++) {
        *next++ = for_host(arguments[at]);
        prints_path |= !wcscmp(arguments[at], L"--show-toplevel");
    }
    LONG status = spawn(words, TRUE);

    fclose(stream_file(stem, 0, L"rbD"));
    if (prints_path && status == 0) fputs("Z:", stdout);
    pour(stream_file(stem, 1, L"rbD"), stdout);
    pour(stream_file(stem, 2, L"rbD"), stderr);
    return status;
}
