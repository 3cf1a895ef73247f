/* Loads libraries as an editor does, and says how each went. usage: editor LIBRARY... */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) printf("%s\n", dlopen(paths[i], RTLD_LAZY) ? "loaded" : dlerror());
    return printf("the editor lives\n") < 0;
}
