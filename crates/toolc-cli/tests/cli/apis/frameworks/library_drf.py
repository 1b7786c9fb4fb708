"""A small Django REST framework application. It takes its port as an argument."""

import sys
from wsgiref.simple_server import make_server

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="test",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    MEDIA_ROOT="media",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}},
    INSTALLED_APPS=[
        "django.contrib.contenttypes",
        "django.contrib.auth",
        "rest_framework",
        "drf_spectacular",
    ],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
        "PAGE_SIZE": 10,
    },
    # drf-spectacular's manual asks for this wherever there is an upload.
    SPECTACULAR_SETTINGS={"COMPONENT_SPLIT_REQUEST": True},
)
django.setup()

# ruff: noqa: RUF012
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView
from rest_framework import routers, serializers, viewsets


class Book(models.Model):
    title = models.CharField(max_length=100)
    pages = models.IntegerField(default=100)
    note = models.TextField(null=True)

    class Meta:
        app_label = "library"
        ordering = ["id"]


class Cover(models.Model):
    book = models.ForeignKey(Book, on_delete=models.CASCADE)
    picture = models.FileField()

    class Meta:
        app_label = "library"


class BookSerializer(serializers.ModelSerializer):
    class Meta:
        model = Book
        fields = "__all__"


class CoverSerializer(serializers.ModelSerializer):
    class Meta:
        model = Cover
        fields = "__all__"


class BookViewSet(viewsets.ModelViewSet):
    queryset = Book.objects.all()
    serializer_class = BookSerializer


class CoverViewSet(viewsets.ModelViewSet):
    queryset = Cover.objects.all()
    serializer_class = CoverSerializer


router = routers.DefaultRouter()
router.register("books", BookViewSet)
router.register("covers", CoverViewSet)
urlpatterns = [
    path("", include(router.urls)),
    path("api/schema/", SpectacularAPIView.as_view()),
]

with connection.schema_editor() as editor:
    editor.create_model(Book)
    editor.create_model(Cover)
make_server("127.0.0.1", int(sys.argv[1]), get_wsgi_application()).serve_forever()
