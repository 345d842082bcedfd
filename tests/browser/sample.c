// The program whose profile the page tests open. Its text is made to look like markup.

#ifndef ROUNDS
#define ROUNDS 1000
#endif

static volatile int sink;

static void hot(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink += i; // </script><script>document.title = "injected"</script> <!-- &amp; {{listings}}
}

static void light(void) { hot(10); }
static void heavy(void) { hot(ROUNDS); }

// The test gives this a name that C cannot spell.
void markup(void) { hot(5000); }

int main(void)
{
    for (int i = 0; i < 300; i++)
        light();
    for (int i = 0; i < 7; i++)
        heavy();
    markup();
    return 0;
}
